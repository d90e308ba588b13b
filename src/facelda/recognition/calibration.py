"""From similarities to scores: at most about one stranger's face in 10 ** s reaches a score of s.

A small gallery says little about strangers, so its score rests on the likest enrolled photo and
on what the descriptor expects of strangers under that photo's conditions. A larger one supplies
its own impostor distribution, from people left out in cross-validation.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist, linear_regression

import numpy as np

from facelda.descriptors.descriptor import Descriptor, Tuning
from facelda.recognition.samples import Mask, Samples
from facelda.subspace.arrays import Floats, Integers
from facelda.subspace.neighbours import unit_rows
from facelda.subspace.similarity import log_cosine

LEVEL_SCORE = 2  # a descriptor's impostor levels are those of 1%
FEW_PEOPLE, MANY_PEOPLE = 3, 40
# Trust rises slowly. Without either delay, strangers named on LFW rise by 0.6 points or more.
SLOWNESS, HELD_BACK = 1.4, 0.8
NAMED = 0.55, 0.85  # trusting sooner below these gains 20 points named among 4 people of Yale B
TAIL_SIZES = 40, 800  # the highest fifth of the impostors; 24 alone name 4 points fewer on LFW-32
FEW_IMPOSTORS = 8  # deviations over their count; 4 people of LFW otherwise pass 2.5%, and not 0.6%
# Without peers, 15% of strangers before one person's poor camera get their name; with them, 1%.
PEER, MOST_PEERS = 3, 512
PEER_SHARE = 5  # people for each peer; among four, one in a mask otherwise passes 21%, not 1%
# Among sharp, bare faces, a dim person otherwise passes 2 to 6%, and one in sunglasses 9%.
USUAL_GRAIN, OCCLUSION_WEIGHT = 0.3, 0.5
# Margins, in deviations over the root of the number of people, for hard and for easy galleries.
# Folds have fewer photos and overstate the tail: 7 points named on LFW-32.
# The caution brings the strangers who are named on blurred ORL from 4% to 2%.
EASES, MARGINS = (0.5, 2.3), (-1, 2.5)


def threshold_for(false_accept_rate: float) -> float:
    return -math.log10(false_accept_rate)


def trust_in(people: Integers, samples: Samples, descriptor: Descriptor) -> Floats:
    """The weight of an impostor distribution from so many people. It rises from 0 to 1.

    Photo scores are the safer, so it rises slowly, unless they fail to name the gallery's own.
    """
    growth = np.log(people / FEW_PEOPLE) / math.log(MANY_PEOPLE / FEW_PEOPLE)
    slow = np.clip(growth, 0, 1) ** SLOWNESS
    if (slow == 1).all():
        return slow.astype(np.float32)
    some = samples[: np.searchsorted(samples.classes, MANY_PEOPLE)]
    fellows = fellow_scores(some, some.shots(descriptor.tuning.burst_cosine), descriptor)
    own = np.concatenate([scores.max(axis=1) for scores in fellows])
    named = np.mean(own[np.isfinite(own)] >= LEVEL_SCORE) if np.isfinite(own).any() else 1
    need = np.interp(named, NAMED, (1, 0)) * (people > FEW_PEOPLE) * (1 - HELD_BACK / people)
    return np.asarray(slow + (1 - slow) * need, np.float32)


def pair_scores(rows: Floats, samples: Samples, descriptor: Descriptor) -> Floats:
    """The scores (n, N) of rows against photos, each taken as a gallery of its own."""
    products = unit_rows(rows) @ samples.vectors.reshape(-1, rows.shape[1]).T
    cosines = products.reshape(len(rows), *samples.lengths.shape) / samples.lengths
    similarities = log_cosine(cosines.max(axis=2))
    # The probe's own level names 8 points more of blurred LFW.
    levels = np.minimum(descriptor.probe_levels(rows)[:, None], samples.levels)
    scores: Floats = LEVEL_SCORE + (similarities / levels - 1) / descriptor.tuning.decade
    return scores


def fellow_scores(samples: Samples, shots: Integers, descriptor: Descriptor) -> Iterator[Floats]:
    """For each person, the scores (n, n) between their photos; -inf within one shot."""
    for span in samples.spans:
        scores = pair_scores(samples.rows[span], samples[span], descriptor)
        scores[shots[span, None] == shots[span]] = -np.inf
        yield scores


def photo_scores(rows: Floats, samples: Samples, descriptor: Descriptor, rivals: Mask) -> Floats:
    """The scores (n, C) of rows against each person's likest photo, among `rivals` (n, C)."""
    scores = pair_scores(rows, samples, descriptor)
    best = np.maximum.reduceat(scores, samples.starts, axis=1)
    # Bonferroni's correction, in which people who are far from the face count for less.
    # Without it, ten people in sunglasses pass 3.5% of strangers, and not 1%.
    chances = (10 ** np.minimum(best, 0)).sum(axis=1, keepdims=True, where=rivals)
    corrected: Floats = best - np.log10(np.maximum(chances, 1))
    return corrected


def typicality(samples: Samples, tuning: Tuning) -> Floats:
    """How far the gallery's impostor distribution holds for each person, from 0 to 1: (C,).

    It does not hold for someone who has no peers in the gallery, such as the one person enrolled
    from another camera: every stranger before that camera resembles them. Such a person is
    further from the others than is usual, or has poorer or grainier photos.
    """
    directions = unit_rows(samples.means)
    peers = directions[:: len(directions) // MOST_PEERS + 1]
    rank = 1 + min(PEER, max(len(peers) // PEER_SHARE, 1), len(peers) - 1)  # first is the person
    nearness = log_cosine(np.partition(directions @ peers.T, -rank, axis=1)[:, -rank])
    levels = np.add.reduceat(samples.levels, samples.starts) / np.bincount(samples.classes)
    grain = _grain(samples, tuning.finest) if tuning.finest else 0
    excess = levels - nearness - np.median(levels - nearness) - OCCLUSION_WEIGHT * grain
    spreads = np.maximum(excess / tuning.usual_spread, grain / USUAL_GRAIN)
    weights: Floats = np.clip(3 - 2 * spreads, 0, 1, dtype=np.float32)
    return weights


def _grain(samples: Samples, finest: int) -> Floats:
    """How much more evenly than usual fine detail is spread in all of each person's photos: (C,).

    Noise spreads it, and blur or something before the face gathers it at a few edges.
    """
    evenness = log_cosine(unit_rows(samples.rows[:, :finest]).sum(axis=1) / math.sqrt(finest))
    evenness -= np.median(evenness)
    least, most = (each.reduceat(evenness, samples.starts) for each in (np.minimum, np.maximum))
    nearest_usual: Floats = np.clip(0, least, most)
    return nearest_usual


@dataclass(frozen=True)
class Tail:
    """An exponential impostor distribution: a similarity of `level` + s × `decade` scores s."""

    level: float
    decade: float

    def scores(self, similarities: Floats) -> Floats:
        return (similarities - self.level) / self.decade

    @classmethod
    def fit(cls, impostors: Floats, genuine: Floats, people: int) -> "Tail | None":
        """From the similarities of strangers to enrolled people, and of held-out photos to theirs.

        A stranger meets each of `people` once, so those chances are added up.
        """
        count = min(int(np.clip(len(impostors) // 5, *TAIL_SIZES)), len(impostors) // 3)
        if count < 2:
            return None
        # Up to 1% the tail is taken to be normal, so it is a line in a normal probability plot.
        # Past that, lookalikes make it exponential.
        quantile = NormalDist().inv_cdf
        expected = [-quantile((rank - 0.5) / len(impostors)) for rank in range(count, 0, -1)]
        highest = np.sort(np.partition(impostors, -count)[-count:])
        deviation, mean = linear_regression(expected, highest.tolist())
        deviation = max(deviation, 1e-3)
        level = mean - deviation * quantile(10**-LEVEL_SCORE / people)
        # Where identity decides the similarity, lookalikes lengthen the tail, and caution is free.
        ease = (float(np.median(genuine)) - level) / deviation if len(genuine) else math.inf
        margin = float(np.interp(ease, EASES, MARGINS)) / math.sqrt(people) + FEW_IMPOSTORS / count
        return cls(level + (margin - LEVEL_SCORE) * deviation, deviation)
