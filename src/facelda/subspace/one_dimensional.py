"""The classic methods on rows: PCA, Fisherfaces, and weighted and direct LDA."""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .checks import check_count
from .deflation import deflated_fisherfaces
from .eigen import discriminants, eigenpairs, fisher_ratios, restricted, row_eigenpairs
from .principal import Space, principal_space, spanned_space
from .scaling import inverse_deviations, unit_columns
from .shrinkage import shrunk
from .statistics import ClassStatistics
from .training import Solution, TrainingSet, check_classes
from .weights import Weighting

# Smaller entries of a unit vector that is orthogonal to the samples are rounding error.
NEGLIGIBLE = 1e-8


def eigenfaces(data: TrainingSet, *, n_components: int | None = None) -> Solution:
    """The leading principal axes; by default all along which the samples vary."""
    space = principal_space(data)
    count = len(space.variances)
    if n_components is not None:
        count = check_count("n_components", n_components, count, "the rank of the centred samples")
    return space.solution(np.eye(count), space.variances)


def fisherfaces(
    data: TrainingSet, *, n_components: int | None = None, n_principal: int | None = None
) -> Solution:
    """Unit-length Fisher discriminants within the first N - C principal components."""
    if n_principal is None and (found := deflated_fisherfaces(data)):
        mean, axes, features, ratios = found
        axes, features = leading(axes, n_components), leading(features, n_components)
        return Solution.of_axes(mean, axes, features, ratios, {})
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
    # N - C alone would leave nothing when each class has one sample.
    usual = max(data.count - len(data.classes), len(data.classes) - 1)

    def wanted(space: Space) -> int:
        return min(usual, len(space.variances)) if n_principal is None else n_principal

    space = standardised_space(data)
    if space and wanted(space) == len(space.variances):
        return plain_lda(space, n_components, weighting, power)
    space = principal_space(data)
    statistics, limit = space.statistics, len(space.variances)
    check_classes(statistics)
    count = check_count("n_principal", wanted(space), limit, "the rank of the centred samples")
    between = space.weights(weighting, power).between(statistics)
    vectors, ratios = fisher_vectors(statistics, between, space.variances[:count])
    return space.solution(leading(vectors, n_components), ratios)


def standardised_space(data: TrainingSet) -> Space | None:
    """The principal space of the standardised features, unless the data is wide."""
    if data.is_wide:
        return None
    statistics = data.statistics
    return principal_space(data, inverse_deviations(statistics.variances, statistics.mean))


def plain_lda(
    space: Space, n_components: int | None, weighting: Weighting, power: float
) -> Solution:
    """Unit-length discriminants in all of a standardised space, where no feature's unit matters."""
    assert space.scales is not None
    statistics, scales = space.statistics, space.scales[:, None]
    check_classes(statistics)
    between = space.weights(weighting, power).between(statistics)
    vectors, ratios = fisher_vectors(statistics, between, space.variances)
    axes = scales * (space.basis @ leading(vectors, n_components))
    varies = space.scales > 0
    if len(vectors) < varies.sum():  # a PCA step would leave the axes in the span of the samples
        unseen = np.linalg.qr(space.basis[varies], mode="complete")[0][:, len(vectors) :]
        unseen = np.linalg.qr(np.where(np.abs(unseen) < NEGLIGIBLE, 0, unseen) * scales[varies])[0]
        axes[varies] -= unseen @ (unseen.T @ axes[varies])
    solution = Solution.of_axes(space.mean, unit_columns(axes), None, ratios, {})
    return replace(solution, target="diagonal")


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
    solution = space.solution(leading(vectors, n_components), 1 / spreads[::-1], shrinkage=amount)
    return replace(solution, target=None)


def fisher_vectors(
    statistics: ClassStatistics, between: Floats, variances: Floats, axes: Floats | None = None
) -> tuple[Floats, Floats]:
    """Unit-length discriminants (r, at most C - 1) within orthonormal axes (r, e), and ratios.

    The axes, by default the first e coordinates, are eigenvectors of Sw plus any between-class
    scatter, and `variances` (e,) are the eigenvalues. All solutions then lie in the span of the
    class means divided by those variances, which leaves a problem of size C - 1.
    """
    if axes is None:
        axes = np.eye(len(between), len(variances))
    scales = variances[:, None] ** -0.5
    # Dividing in two steps halves the digits that small variances cost.
    whitened = whitened_mean_basis(statistics, axes, scales)
    basis = axes @ np.linalg.qr(whitened * scales)[0]
    problem = restricted(between, basis), restricted(statistics.within, basis), statistics.variance
    vectors = discriminants(*problem)
    return basis @ vectors, fisher_ratios(*problem, vectors)


def whitened_mean_basis(statistics: ClassStatistics, axes: Floats, scales: Floats) -> Floats:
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
