"""The space that the samples span, in which every 1-D method is a small dense problem."""

from dataclasses import dataclass

import numpy as np

from facelda.errors import ParameterError

from .arrays import Floats
from .eigen import has_full_rank, range_eigenpairs, restricted
from .gram import centred_gram, combine
from .statistics import (
    ClassStatistics,
    class_statistics,
    class_sums,
    scaled,
    scatter,
)
from .training import Solution, TrainingSet


@dataclass(frozen=True, eq=False)
class Space:
    """The data along r orthonormal axes that span it.

    Attributes:
        data: the training set, of rows (n, d).
        mean: (d,).
        variances: (r,), along those axes.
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
            axes = combine(self.data.samples, axes)
        return Solution.of_axes(self.mean, axes, features, chosen)


def principal_space(data: TrainingSet) -> Space:
    """The principal axes, largest first: from the Gram matrix if that is the smaller."""
    return _from_gram(data) if data.is_wide else _from_scatter(data)


def spanned_space(data: TrainingSet) -> Space:
    """For methods that any axes will serve: the features themselves, if none is redundant."""
    if not data.is_wide:
        statistics = data.statistics
        total = statistics.within + statistics.between
        if has_full_rank(total):
            return Space(data, statistics.mean, np.diag(total), statistics, np.eye(len(total)))
    return principal_space(data)


def _decompose(symmetric: Floats, n_samples: int) -> tuple[Floats, Floats]:
    if not symmetric.any():
        raise ParameterError(f"The {n_samples} sample(s) do not vary; give at least 2 that differ.")
    return range_eigenpairs(symmetric)


def _from_scatter(data: TrainingSet) -> Space:
    original = data.statistics
    variances, axes = _decompose(original.within + original.between, original.counts.sum())
    statistics = ClassStatistics(
        original.counts, original.centred_means @ axes, restricted(original.within_sum, axes)
    )
    return Space(data, original.mean, variances, statistics, axes)


def _from_gram(data: TrainingSet) -> Space:
    mean, gram = centred_gram(data.samples)
    squares, vectors = _decompose(gram, len(gram))
    lengths = np.sqrt(squares)
    counts = np.bincount(data.indices)
    sums = class_sums(vectors, data.indices, len(counts)) * lengths
    within_sum = np.diag(squares) - scatter(scaled(sums, counts**-0.5))
    statistics = ClassStatistics(counts, scaled(sums, 1 / counts), within_sum)
    return Space(data, mean, squares / len(gram), statistics, vectors / lengths)
