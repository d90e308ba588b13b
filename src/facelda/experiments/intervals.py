"""95% intervals for accuracies, and for paired differences between them.

Random splits reuse the same photos, so their spread understates the uncertainty, and vanishes as
they are repeated. Here the sampled unit is the person: each one's results are summed over all
splits, and the interval comes from how people differ.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

from facelda.subspace.arrays import Floats, Integers

TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


def accuracy(is_right: np.ndarray, people: Integers, photos: int) -> Estimate:
    """From each test's outcome and person, and the number of distinct photos behind the tests.

    A Clopper-Pearson interval at the number of independent tests that would be as precise, which
    is never taken to exceed `photos`. So even a perfect score has an interval.
    """
    mean, error, count = _by_person(is_right.astype(float), people)
    if count < 2:
        return Estimate(mean, 0, 1)
    size = min(mean * (1 - mean) / error**2, photos) if error else photos
    size *= (_critical(max(photos, count)) / _critical(count)) ** 2
    right, wrong = size * mean, size * (1 - mean)
    low = betaincinv(right, wrong + 1, TAIL) if right else 0
    high = betaincinv(right + 1, wrong, 1 - TAIL) if wrong else 1
    return Estimate(mean, float(low), float(high))


def paired_difference(is_right: np.ndarray, other: np.ndarray, people: Integers) -> Estimate:
    """One method's accuracy less another's on the same tests, with Student's interval."""
    mean, error, count = _by_person(is_right.astype(float) - other, people)
    half_width = _critical(count) * error if count > 1 else 2
    return Estimate(mean, max(mean - half_width, -1), min(mean + half_width, 1))


def _by_person(values: Floats, people: Integers) -> tuple[float, float, int]:
    """The mean, its standard error with people as clusters, and the number of people."""
    mean, count = values.mean(), len(np.unique(people))
    squares = np.sum(np.bincount(people, values - mean) ** 2)
    return float(mean), float(np.sqrt(squares * count / max(count - 1, 1)) / len(values)), count


def _critical(count: int) -> float:
    return float(stdtrit(count - 1, 1 - TAIL))
