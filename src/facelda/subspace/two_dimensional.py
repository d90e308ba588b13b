"""The methods that keep each image a matrix: 2D-PCA, 2D-LDA and weighted 2D-LDA."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from facelda.errors import ParameterError

from .arrays import Floats
from .checks import check_count
from .eigen import discriminants, eigenpairs, fisher_ratios, signs
from .projection import Projection
from .scaling import inverse_deviations, rescaled, unit_columns
from .statistics import ClassStatistics
from .training import Solution, TrainingSet, check_classes
from .weights import PairWeights, Weighting

DEFAULT_COMPONENTS = 5

# A number for each projected side, or (left, right) for a two-sided method.
Components = int | tuple[int, int] | None


def two_d_pca(data: TrainingSet, *, n_components: Components = None) -> Solution:
    """The leading eigenvectors of the images' total scatter."""
    return _solution(data, n_components, lambda side: eigenpairs(side.within + side.between))


def two_d_lda(data: TrainingSet, *, n_components: Components = None) -> Solution:
    """Unit-length Fisher discriminants of the images' rows."""
    return weighted_two_d_lda(data, n_components=n_components, weighting="uniform")


def weighted_two_d_lda(
    data: TrainingSet,
    *,
    n_components: Components = None,
    weighting: Weighting = "inverse-distance",
    power: float = 2.0,
) -> Solution:
    """2D-LDA with class pairs weighted by their flattened mean images (Lee, Oh and Lee 2014)."""
    check_classes(data.statistics)

    def solve(original: ClassStatistics) -> tuple[Floats, Floats]:
        # Discriminants are blind to a column's unit, so standardising only saves digits.
        scales = inverse_deviations(original.variances, original.mean)
        side = rescaled(original, scales)
        problem = PairWeights(weighting, power, original).between(side), side.within, side.variance
        vectors = discriminants(*problem)
        # A constant column has no unit of its own. The least keeps it out of the other axes.
        scales[scales == 0] = scales.min(where=scales > 0, initial=1)
        return fisher_ratios(*problem, vectors), unit_columns(vectors * scales[:, None])

    return replace(_solution(data, n_components, solve), target="diagonal")


def _solution(
    data: TrainingSet,
    n_components: Components,
    solve: Callable[[ClassStatistics], tuple[Floats, Floats]],
) -> Solution:
    """`solve` gives eigenvalues and axes; for the left side, those of the transposed images."""

    def axes(side: ClassStatistics, count: int | None, side_name: str) -> tuple[Floats, Floats]:
        size = len(side.within_sum)
        count = min(DEFAULT_COMPONENTS, size) if count is None else count
        count = check_count("n_components", count, size, f"the images' {side_name}")
        strengths, vectors = solve(side)
        vectors = np.ascontiguousarray(vectors[:, :count])
        return strengths, vectors * signs(vectors)

    if isinstance(n_components, tuple | list):
        if not data.two_sided or len(n_components) != 2:
            raise ParameterError(
                f"n_components={n_components!r} must be an integer, "
                "or with two_sided=True a pair (left, right)."
            )
        counts: tuple[int | None, int | None] = n_components
    else:
        counts = (n_components, n_components)
    statistics = data.statistics
    left_axes = axes(statistics.transposed(), counts[0], "height")[1] if data.two_sided else None
    strengths, right_axes = axes(statistics, counts[1], "width")
    return Solution(Projection(statistics.mean, right_axes, left_axes), strengths)
