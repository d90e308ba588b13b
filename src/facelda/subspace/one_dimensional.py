"""The classic methods on rows: PCA, Fisherfaces, and weighted, direct and regularised LDA."""

import numpy as np

from .arrays import Floats
from .checks import check_count
from .deflation import deflated_fisherfaces
from .eigen import discriminants, eigenpairs, restricted, row_eigenpairs
from .principal import principal_space, spanned_space
from .shrinkage import shrunk
from .statistics import ClassStatistics
from .training import Solution, TrainingSet, check_classes
from .weights import PairWeights, Weighting


def eigenfaces(data: TrainingSet, *, n_components: int | None = None) -> Solution:
    """The leading principal axes; by default all along which the samples vary."""
    space = principal_space(data)
    count = len(space.variances)
    if n_components is not None:
        count = check_count("n_components", n_components, count, "the rank of the centred samples")
    return space.solution(np.eye(count))


def fisherfaces(
    data: TrainingSet, *, n_components: int | None = None, n_principal: int | None = None
) -> Solution:
    """Unit-length Fisher discriminants within the first N - C principal components."""
    if n_principal is None and (found := deflated_fisherfaces(data)):
        mean, axes, features = found
        axes, features = leading(axes, n_components), leading(features, n_components)
        return Solution.of_axes(mean, axes, features, {})
    return weighted_lda(
        data, n_components=n_components, n_principal=n_principal, weighting="uniform"
    )


def weighted_lda(
    data: TrainingSet,
    *,
    n_components: int | None = None,
    n_principal: int | None = None,
    weighting: Weighting = "inverse-distance",
    power: float = 2.0,
) -> Solution:
    """Fisherfaces with the weighted between-class scatter."""
    space = principal_space(data)
    statistics, limit = space.statistics, len(space.variances)
    check_classes(statistics)
    if n_principal is None:
        # N - C alone would leave nothing when each class has one sample.
        n_principal = min(limit, max(statistics.degrees_of_freedom, len(statistics.counts) - 1))
    count = check_count("n_principal", n_principal, limit, "the rank of the centred samples")
    between = PairWeights(weighting, power, space.marginals()).between(statistics)
    vectors = fisher_vectors(statistics, between, space.variances[:count])
    return space.solution(leading(vectors, n_components))


def direct_lda(
    data: TrainingSet, *, n_components: int | None = None, shrinkage: float | str = "auto"
) -> Solution:
    """Whiten Sb on its range, diagonalise Sw there, and sphere by the shrunk eigenvalues."""
    space = spanned_space(data)
    statistics = space.statistics
    check_classes(statistics)
    gaps, axes = row_eigenpairs(statistics.between_factor, statistics.variance)
    # An axis along which the means coincide has no gap to whiten; it counts as any other.
    axes = _completed(axes, min(len(statistics.counts) - 1, len(axes)))
    filler = np.full(axes.shape[1] - len(gaps), statistics.variance)
    whitener = axes / np.sqrt(np.concatenate([gaps, filler]))
    spreads, turn = eigenpairs(restricted(statistics.within, whitener))
    trace = spreads.sum() + statistics.variance * (whitener**2).sum()
    spreads, amount = shrunk(spreads, statistics.degrees_of_freedom, trace, shrinkage)
    vectors = (whitener @ turn / np.sqrt(spreads))[:, ::-1]
    return space.solution(leading(vectors, n_components), shrinkage=amount)


def regularized_lda(
    data: TrainingSet,
    *,
    n_components: int | None = None,
    shrinkage: float | str = "auto",
    weighting: Weighting = "uniform",
    power: float = 2.0,
) -> Solution:
    """Discriminants of Sw shrunk towards a sphere, scaled to whiten it."""
    space = spanned_space(data)
    statistics = space.statistics
    check_classes(statistics)
    between = PairWeights(weighting, power, space.marginals()).between(statistics)
    spreads, axes = eigenpairs(statistics.within)
    spreads, amount = shrunk(spreads, statistics.degrees_of_freedom, statistics.variance, shrinkage)
    scales = spreads[:, None] ** -0.5
    vectors = axes @ (_whitened_mean_basis(statistics, axes, scales) * scales)
    vectors = vectors @ eigenpairs(restricted(between, vectors))[1]
    return space.solution(leading(vectors, n_components), shrinkage=amount)


def fisher_vectors(
    statistics: ClassStatistics, between: Floats, variances: Floats, axes: Floats | None = None
) -> Floats:
    """Unit-length discriminants (r, at most C - 1) within the span of orthonormal axes (r, e).

    The axes, by default the first e coordinates, are eigenvectors of Sw plus any between-class
    scatter, and `variances` (e,) are the eigenvalues. All solutions then lie in the span of the
    class means divided by those variances, which leaves a problem of size C - 1.
    """
    if axes is None:
        axes = np.eye(len(between), len(variances))
    scales = variances[:, None] ** -0.5
    # Dividing in two steps halves the digits that small variances cost.
    whitened = _whitened_mean_basis(statistics, axes, scales)
    basis = axes @ np.linalg.qr(whitened * scales)[0]
    vectors: Floats = basis @ discriminants(
        restricted(between, basis), restricted(statistics.within, basis), statistics.variance
    )
    return vectors


def _whitened_mean_basis(statistics: ClassStatistics, axes: Floats, scales: Floats) -> Floats:
    """An orthonormal basis (e, at most C - 1) of the means along axes (r, e) scaled by (e, 1)."""
    _, directions = row_eigenpairs(statistics.between_factor @ axes, statistics.variance)
    return _completed(directions * scales, min(len(statistics.counts) - 1, len(directions)))


def _completed(directions: Floats, count: int) -> Floats:
    """Orthonormalise. Where class means coincide, the leading coordinates fill up to `count`."""
    columns = np.hstack([directions, np.eye(len(directions), count)])[:, :count]
    return np.linalg.qr(columns)[0]


def leading(vectors: Floats, n_components: int | None) -> Floats:
    if n_components is None:
        return vectors
    reason = "as there are at most classes - 1 discriminants, and no more than dimensions"
    return vectors[:, : check_count("n_components", n_components, vectors.shape[1], reason)]
