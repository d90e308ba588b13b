"""Passes over wide samples (n, d): their Gram matrix and combinations of them."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Integers, blocks
from .checks import check_squares
from .statistics import NEAR_ZERO, exact_mean, scatter, spaced


@np.errstate(invalid="ignore", over="ignore")
def centred_gram(samples: Floats, scales: Floats | None = None) -> tuple[Floats, Floats]:
    """The mean (d,), and the Gram matrix (n, n) of the samples less that mean, times `scales`."""
    count, width = samples.shape
    mean, gram = np.empty(width), np.zeros((count, count))
    for block, origin, shifted in _shifted_columns(samples, scales):
        mean[block] = origin + np.ones(count) @ shifted / count
        gram += scatter((shifted if scales is None else shifted * scales[block]).T)
    check_squares(gram, samples)
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return mean, gram


def combine(samples: Floats, coefficients: Floats, scales: Floats | None = None) -> Floats:
    """`((samples - mean) * scales).T @ coefficients`."""
    coefficients = coefficients - coefficients.mean(axis=0)  # these ignore any shift
    axes = np.empty((coefficients.shape[1], samples.shape[1]))
    for block, _, shifted in _shifted_columns(samples, scales):
        np.matmul(coefficients.T, shifted, out=axes[:, block])
    if scales is not None:
        axes *= scales
    return axes.T


def class_contrasts(labels: Integers) -> Floats:
    """An orthonormal basis (n, C - 1) of what is constant within each class and sums to zero."""
    members = np.equal.outer(labels, np.arange(1, labels.max() + 1))
    return np.linalg.qr(members - members.mean(axis=0))[0]


def _shifted_columns(
    samples: Floats, scales: Floats | None
) -> Iterator[tuple[slice, Floats | float, Floats]]:
    """Blocks of columns in float64, less an origin near their mean: (columns, origin, block).

    `scales` tell how much each column will weigh, and are not applied.
    """
    few = spaced(samples)
    origin, weights = exact_mean(few), 1.0 if scales is None else scales
    offset, variance = np.sum((origin * weights) ** 2), np.sum(few.var(axis=0) * weights**2)
    is_central = samples.dtype == np.float64 and offset < NEAR_ZERO * variance
    if is_central and scales is None:
        yield slice(None), 0.0, samples
        return
    for block in blocks(len(origin), len(samples), at_least=2 * len(samples)):
        if is_central:
            yield block, 0.0, samples[:, block]
        else:
            yield block, origin[block], samples[:, block] - origin[block]
