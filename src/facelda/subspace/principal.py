"""The space that the samples span, in which every 1-D method is a small dense problem."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from facelda.errors import ParameterError

from .arrays import Floats
from .eigen import has_full_rank, range_eigenpairs, restricted, tolerance
from .gram import centred_gram, combine
from .scaling import rescaled
from .statistics import ClassStatistics, class_statistics, spaced
from .training import Solution, TrainingSet
from .weights import PairWeights, Weighting


@dataclass(frozen=True, eq=False)
class Space:
    """The data along r orthonormal axes.

    Attributes:
        data: the training set, of rows (n, d).
        mean: (d,).
        variances: (r,), along those axes.
        statistics: the class statistics in these coordinates.
        basis: the axes (d, r); for wide data, their coefficients (n, r) over the centred samples.
        points: for wide data, the samples' coordinates (n, r).
        scales: (d,), if the features were multiplied by these first.
    """

    data: TrainingSet
    mean: Floats
    variances: Floats
    statistics: ClassStatistics
    basis: Floats
    points: Floats | None = None
    scales: Floats | None = None

    def coordinates(self, chosen: NDArray[np.bool_]) -> Floats:
        """The coordinates (m, r) of the chosen training samples."""
        if self.points is not None:
            return self.points[chosen]
        return (self.data.samples[chosen] - self.mean) @ self._unscaled(self.basis)

    def weights(self, weighting: Weighting, power: float) -> PairWeights:
        """Pair weights that are measured on the original features."""
        data = self.data
        if weighting == "uniform" or (self.scales is None and not data.spreads):
            return PairWeights(weighting, power)
        if data.is_wide:  # as images one pixel wide, which spares the (d, d) scatter
            original = class_statistics(data.samples[:, :, None], data.indices, spreads=True)
            return PairWeights(weighting, power, original)
        return PairWeights(weighting, power, data.statistics)

    def solution(self, vectors: Floats, strengths: Floats, **chosen: float) -> Solution:
        """Fold vectors (p, k) over the first p coordinates into a projection of the features.

        `strengths` are the eigenvalues of these vectors and of those that were dropped.
        """
        axes: Floats = self.basis[:, : len(vectors)] @ vectors
        features = None
        if self.points is not None:
            features = self.points[:, : len(vectors)] @ vectors
            axes = combine(self.data.samples, axes, self.scales)
        return Solution.of_axes(self.mean, self._unscaled(axes), features, strengths, chosen)

    def _unscaled(self, axes: Floats) -> Floats:
        return axes if self.scales is None else axes * self.scales[:, None]


def principal_space(data: TrainingSet, scales: Floats | None = None) -> Space:
    """The principal axes, largest first: from the Gram matrix if that is the smaller."""
    if data.is_wide:
        space = gram_space(data, *centred_gram(data.samples, scales), scales)
    else:
        space = _turned(_feature_space(data, scales))
    if scales is None and len(space.variances) < min(data.count - 1, len(space.mean)):
        _warn_of_lost_features(space)
    return space


def spanned_space(data: TrainingSet, scales: Floats | None = None) -> Space:
    """For methods that any axes will serve: the features themselves, if none is redundant."""
    if not data.is_wide:
        space = _feature_space(data, scales)
        if has_full_rank(space.statistics.within + space.statistics.between):
            return space
    return principal_space(data, scales)


def gram_space(data: TrainingSet, mean: Floats, gram: Floats, scales: Floats | None) -> Space:
    """The principal space of wide data, from its centred Gram matrix."""
    squares, vectors = _decompose(gram, len(gram))
    lengths = np.sqrt(squares)
    return sample_space(data, mean, vectors / lengths, vectors * lengths, scales)


def sample_space(
    data: TrainingSet, mean: Floats, basis: Floats, points: Floats, scales: Floats | None
) -> Space:
    """Wide data along orthonormal combinations (n, r) of its samples, on which it has `points`."""
    statistics = class_statistics(points, data.indices)
    return Space(data, mean, statistics.variances, statistics, basis, points, scales)


def _decompose(symmetric: Floats, n_samples: int) -> tuple[Floats, Floats]:
    if not symmetric.any():
        raise ParameterError(f"The {n_samples} sample(s) do not vary; give at least 2 that differ.")
    return range_eigenpairs(symmetric)


def _feature_space(data: TrainingSet, scales: Floats | None) -> Space:
    statistics = data.statistics if scales is None else rescaled(data.statistics, scales)
    basis = np.eye(len(statistics.within_sum))
    return Space(data, data.statistics.mean, statistics.variances, statistics, basis, None, scales)


def _turned(space: Space) -> Space:
    old = space.statistics
    variances, axes = _decompose(old.within + old.between, space.data.count)
    new = ClassStatistics(old.counts, old.centred_means @ axes, restricted(old.within_sum, axes))
    return replace(space, variances=variances, statistics=new, basis=axes)


def _warn_of_lost_features(space: Space) -> None:
    data = space.data
    if data.is_wide:
        few = spaced(data.samples).astype(float)
        variances = (few - few[0]).var(axis=0)
    else:
        variances = data.statistics.variances
    varying = variances[variances > 0]
    if len(varying) and np.median(varying) < tolerance(varying.sum(), len(space.basis)):
        warnings.warn(
            f"Feature {variances.argmax()} varies so much more than most others that they are lost "
            "in its rounding error. This method depends on units; standardise the features.",
            stacklevel=2,
        )
