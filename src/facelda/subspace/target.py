"""The diagonal matrix towards which regularised LDA shrinks the within-class scatter."""

import numpy as np

from .arrays import Floats, Integers, blocks, squared_norms
from .checks import check_squares
from .scaling import target_scales
from .statistics import membership
from .training import TrainingSet

# A Gaussian's kurtosis is 3. Up to this, a feature's tails count as ordinary.
ORDINARY_KURTOSIS = 4
# Beyond this factor, sparse pixels gain little and skewed amounts, such as incomes, lose.
MOST_DISTRUST = 3


def whitening_scales(data: TrainingSet, target: str) -> Floats:
    """The factors (d,) under which the target is the identity. Constant features get 0."""
    kept = slice(None) if data.is_wide else data.kept()
    mean, within, total, kurtosis = _moments(data.samples[kept], data.indices[kept])
    if not data.is_wide:
        statistics = data.statistics
        mean, within, total = statistics.mean, np.diag(statistics.within), statistics.variances
    # The floor serves features that are constant within each class.
    variances = np.maximum(within, total / data.count)
    if target == "diagonal":
        # A feature that is rarely active has a small variance, and would be trusted too far.
        variances *= np.clip(kurtosis / ORDINARY_KURTOSIS, 1, MOST_DISTRUST)
    return target_scales(variances, mean, target)


@np.errstate(all="ignore")
def _moments(samples: Floats, labels: Integers) -> Floats:
    """Each feature's mean, within-class variance, total variance and kurtosis: (4, d)."""
    count, sizes = len(samples), np.bincount(labels)
    members, average = membership(labels, len(sizes)), np.full(count, 1 / count)
    mean, within, total, kurtosis = moments = np.empty((4, samples.shape[1]))
    # Blocks of half the usual size stay in the cache through all these passes.
    for block in blocks(samples.shape[1], 2 * count, at_least=64):
        mean[block] = average @ samples[:, block]
        centred = samples[:, block] - mean[block]
        sums = members @ centred
        squares = np.square(centred, out=centred)
        second = average @ squares
        # The mean's rounding error must not pass for variance.
        total[block] = second - (sums.sum(axis=0) / count) ** 2
        within[block] = second - (1 / sizes / count) @ sums**2
        squares *= 1 / total[block]
        kurtosis[block] = squared_norms(squares.T) / count
    check_squares(total, samples)
    # What never varied among these samples is at least as rare as one in all of them.
    kurtosis[~np.isfinite(kurtosis)] = count
    return moments
