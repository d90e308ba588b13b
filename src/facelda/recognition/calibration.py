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

from facelda.descriptors.descriptor import Descriptor
from facelda.recognition.samples import Mask, Samples
from facelda.subspace.arrays import Floats, Integers
from facelda.subspace.neighbours import unit_rows
from facelda.subspace.similarity import log_cosine

LEVEL_SCORE = 2  # a descriptor's impostor levels are those of 1%
TAIL_SIZES = 40, 800  # the highest fifth; a fixed 40 names 6 points fewer on LFW-32
FEW_IMPOSTORS = 8  # deviations over their count; 4 people of LFW otherwise pass 2.5%, and not 0.6%
# Margins, in deviations over the root of the number of people, for hard and for easy galleries.
# Folds have fewer photos and overstate the tail: 7 points named on LFW-32.
# Without the caution, one lamp of Yale B passes 3.8% of strangers with deep, and not 1%.
EASES, MARGINS = (0.5, 2.3), (-1, 2.5)


def threshold_for(false_accept_rate: float) -> float:
    return -math.log10(false_accept_rate)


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


@dataclass(frozen=True)
class ImpostorDistribution:
    """Its exponential tail: a similarity of `level` + s × `decade` scores s."""

    level: float
    decade: float

    def scores(self, similarities: Floats) -> Floats:
        return (similarities - self.level) / self.decade

    @classmethod
    def fit(cls, impostors: Floats, genuine: Floats, people: int) -> "ImpostorDistribution | None":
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
