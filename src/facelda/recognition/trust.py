"""How far a gallery's own impostor distribution holds: by its size, and for each of its people."""

import math

import numpy as np

from facelda.descriptors.descriptor import Descriptor, Tuning
from facelda.recognition.calibration import LEVEL_SCORE, fellow_scores
from facelda.recognition.samples import Samples
from facelda.subspace.arrays import Floats, Integers
from facelda.subspace.neighbours import unit_rows
from facelda.subspace.similarity import log_cosine

FEW_PEOPLE, MANY_PEOPLE = 3, 40
# Trust rises slowly. Without either delay, strangers named on LFW rise by 0.6 points or more.
SLOWNESS, HELD_BACK = 1.4, 0.8
NAMED = 0.55, 0.85  # trusting sooner below these gains 20 points named among 4 people of Yale B
# Without peers, 15% of strangers before one person's poor camera get their name; with them, 1%.
PEER, MOST_PEERS = 3, 512
PEER_SHARE = 5  # people for each peer; among four, one in a mask otherwise passes 21%, not 1%
# Among sharp, bare faces, a dim person otherwise passes 2 to 6%, and one in sunglasses 9%.
USUAL_GRAIN, OCCLUSION_WEIGHT = 0.3, 0.5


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
