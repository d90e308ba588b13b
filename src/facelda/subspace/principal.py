"""The space that the samples span, in which every 1-D method is a small dense problem."""

from dataclasses import dataclass

import numpy as np

from facelda.errors import ParameterError

from .arrays import Floats, blocks
from .checks import check_finite
from .eigen import range_eigenpairs, restricted, signs
from .projection import Projection
from .statistics import ClassStatistics, class_statistics, class_sums, exact_mean, scaled, scatter
from .training import Solution, TrainingSet


@dataclass(frozen=True, eq=False)
class PrincipalSpace:
    """The data along its r principal axes of non-zero variance.

    Attributes:
        data: the training set, of rows (n, d).
        mean: (d,).
        variances: (r,), largest first.
        statistics: the class statistics in these coordinates.
        basis: the axes (d, r); for wide data, their coefficients (n, r) over the centred samples.
    """

    data: TrainingSet
    mean: Floats
    variances: Floats
    statistics: ClassStatistics
    basis: Floats

    def coordinates(self, chosen: np.ndarray | slice = slice(None)) -> Floats:
        """The coordinates (m, r) of the chosen training samples."""
        if self.data.is_wide:
            return self.basis[chosen] * (self.variances * len(self.basis))
        return (self.data.samples[chosen] - self.mean) @ self.basis

    def marginals(self) -> ClassStatistics | None:
        """Statistics with the spreads of the original features, if the training set keeps them."""
        data = self.data
        if not data.spreads:
            return None
        if data.is_wide:  # as images one pixel wide, which spares the (d, d) scatter
            return class_statistics(data.samples[:, :, None], data.indices, spreads=True)
        return data.statistics

    def solution(self, vectors: Floats, **chosen: float) -> Solution:
        """Fold vectors (p, k) over the first p coordinates into a projection of the features."""
        axes: Floats = self.basis[:, : len(vectors)] @ vectors
        features = None
        if self.data.is_wide:
            features = self.coordinates()[:, : len(vectors)] @ vectors
            axes = _combine(self.data.samples, self.mean, axes)
        flips = signs(axes)
        axes *= flips
        features = None if features is None else features * flips
        return Solution(Projection(self.mean, axes), features, chosen)


def principal_space(data: TrainingSet) -> PrincipalSpace:
    """Decompose the Gram matrix of wide data, and the total scatter of tall data."""
    return _from_gram(data) if data.is_wide else _from_scatter(data)


def _decompose(symmetric: Floats, n_samples: int) -> tuple[Floats, Floats]:
    if not symmetric.any():
        raise ParameterError(f"The {n_samples} sample(s) do not vary; give at least 2 that differ.")
    return range_eigenpairs(symmetric)


def _from_scatter(data: TrainingSet) -> PrincipalSpace:
    original = data.statistics
    variances, axes = _decompose(original.within + original.between, original.counts.sum())
    statistics = ClassStatistics(
        original.counts, original.centred_means @ axes, restricted(original.within_sum, axes)
    )
    return PrincipalSpace(data, original.mean, variances, statistics, axes)


def _from_gram(data: TrainingSet) -> PrincipalSpace:
    mean, gram = _centred_gram(data.samples)
    squares, vectors = _decompose(gram, len(gram))
    lengths = np.sqrt(squares)
    counts = np.bincount(data.indices)
    sums = class_sums(vectors, data.indices, len(counts)) * lengths
    within_sum = np.diag(squares) - scatter(scaled(sums, counts**-0.5))
    statistics = ClassStatistics(counts, scaled(sums, 1 / counts), within_sum)
    return PrincipalSpace(data, mean, squares / len(gram), statistics, vectors / lengths)


@np.errstate(invalid="ignore", over="ignore")
def _centred_gram(samples: Floats) -> tuple[Floats, Floats]:
    count, width = samples.shape
    mean, gram = np.empty(width), np.zeros((count, count))
    for block in blocks(width, count, at_least=2 * count):
        mean[block] = exact_mean(samples[:, block])
        gram += scatter((samples[:, block] - mean[block]).T)
    check_finite(gram)
    return mean, gram


def _combine(samples: Floats, mean: Floats, coefficients: Floats) -> Floats:
    """`(samples - mean).T @ coefficients`, without a centred copy of the samples."""
    axes = np.empty((coefficients.shape[1], len(mean)))
    for block in blocks(len(mean), len(samples)):
        np.matmul(coefficients.T, samples[:, block] - mean[block], out=axes[:, block])
    return axes.T
