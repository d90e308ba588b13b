"""The two products over wide samples (n, d): their Gram matrix, and combinations of them."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, blocks
from .checks import check_finite
from .statistics import exact_mean, scatter, spaced

# Data whose squared mean is less than this many variances loses about one digit if it is
# centred after the Gram product. That spares a copy, and holds for most images.
NEAR_ZERO = 16


@np.errstate(invalid="ignore", over="ignore")
def centred_gram(samples: Floats) -> tuple[Floats, Floats]:
    """The mean (d,) and the Gram matrix (n, n) of the samples less that mean."""
    count, width = samples.shape
    mean, gram = np.empty(width), np.zeros((count, count))
    for block, origin, shifted in _shifted_columns(samples):
        mean[block] = origin + np.ones(count) @ shifted / count
        gram += scatter(shifted.T)
    check_finite(gram)
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    return mean, gram


def combine(samples: Floats, coefficients: Floats) -> Floats:
    """`(samples - mean).T @ coefficients`. Coefficients that sum to zero ignore any shift."""
    coefficients = coefficients - coefficients.mean(axis=0)
    axes = np.empty((coefficients.shape[1], samples.shape[1]))
    for block, _, shifted in _shifted_columns(samples):
        np.matmul(coefficients.T, shifted, out=axes[:, block])
    return axes.T


def _shifted_columns(samples: Floats) -> Iterator[tuple[slice, Floats | float, Floats]]:
    """Blocks of columns in float64, less an origin near their mean: (columns, origin, block)."""
    few = spaced(samples)
    origin = exact_mean(few)
    if samples.dtype == np.float64 and origin @ origin < NEAR_ZERO * few.var(axis=0).sum():
        yield slice(None), 0.0, samples
        return
    for block in blocks(len(origin), len(samples), at_least=2 * len(samples)):
        yield block, origin[block], samples[:, block] - origin[block]
