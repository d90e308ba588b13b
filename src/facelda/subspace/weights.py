"""Weights of class pairs, and the weighted between-class scatter of 1-D and 2-D methods alike."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from facelda.errors import ParameterError

from .arrays import Floats, as_rows, blocks, squared_norms
from .checks import check_choice, check_number
from .eigen import eigenpairs
from .neighbours import squared_distances
from .shrinkage import shrunk
from .statistics import ClassStatistics, scaled, scatter

WEIGHTINGS = ("uniform", "inverse-distance", "kullback-leibler", "apac")
Weighting = str | Callable[[Floats], Floats]

# Squared distances from inner products mean nothing below this share of the squared lengths.
COINCIDENT = 1e-12
# The pooled variances count as this many samples in each class's own.
POOLED_SAMPLES = 10


def needs_spreads(weighting: object) -> bool:
    return isinstance(weighting, str) and weighting == "kullback-leibler"


@dataclass(frozen=True, eq=False)
class PairWeights:
    """A rule for the weight of each pair of classes.

    Attributes:
        weighting: one of WEIGHTINGS, or a function applied to an array of distances between means.
        power: q, in distance ** -q and in divergence ** (-q / 2).
        original: the statistics of the original features, if the scatter is wanted in other
            coordinates. Distances and divergences are measured there.
    """

    weighting: Weighting = "uniform"
    power: float = 2.0
    original: ClassStatistics | None = None

    def __post_init__(self) -> None:
        if not callable(self.weighting):
            check_choice("weighting", self.weighting, WEIGHTINGS)
        check_number("power", self.power, 0)

    def between(self, statistics: ClassStatistics) -> Floats:
        """The sum over pairs of `p_i p_j w_ij (m_i - m_j).T (m_i - m_j)`, (w, w).

        That is `M.T @ L @ M` for the graph Laplacian L, which is built a block of rows at a time.
        """
        if self.weighting == "uniform":
            return statistics.between
        means, priors = as_rows(statistics.centred_means), statistics.priors
        # Mahalanobis distances are the same in any coordinates, and keep more digits in these.
        measured = statistics if self.weighting == "apac" else self.original or statistics
        places = as_rows(measured.centred_means)
        lengths = squared_norms(places)
        floors = COINCIDENT * (lengths + priors @ lengths + COINCIDENT * measured.variance)
        weigh = self._rule(statistics)
        pulls = np.empty_like(means)
        any_apart = False
        for block in blocks(len(means), len(means), at_least=256):
            squares = squared_distances(places[block], places)
            # Coincident means add nothing to the scatter, whatever their weight.
            apart = squares > floors[block, None] + floors
            any_apart |= bool(apart.any())
            weights = np.zeros_like(squares)
            weights[apart] = self._checked(weigh, block, apart, squares[apart])
            weights *= priors
            pulls[block] = scaled(means[block], weights.sum(axis=1)) - weights @ means
        if any_apart and not pulls.any():
            raise ParameterError(f"{self._description} gives every pair of classes the weight 0.")
        product = scatter(statistics.centred_means, scaled(pulls, priors))
        return (product + product.T) / 2

    @property
    def _description(self) -> str:
        return f"weighting={self.weighting!r} with power={self.power!r}"

    def _checked(self, weigh: "_Rule", block: slice, apart: np.ndarray, squares: Floats) -> Floats:
        with np.errstate(over="ignore"):
            weights = np.asarray(weigh(block, apart, squares), dtype=float)
        if weights.shape not in (squares.shape, ()) or not np.all(
            (weights >= 0) & (weights < np.inf)
        ):
            raise ParameterError(
                f"{self._description} must give one finite weight, at least 0, for each distance."
            )
        return weights

    def _rule(self, statistics: ClassStatistics) -> "_Rule":
        weighting, exponent = self.weighting, -self.power / 2
        if callable(weighting):
            return lambda block, apart, squares: weighting(np.sqrt(squares))
        if weighting == "inverse-distance":
            return lambda block, apart, squares: squares**exponent
        if weighting == "apac":
            means = _whitened_means(statistics)
            return lambda block, apart, _: _apac(squared_distances(means[block], means)[apart])
        divergences = _divergences(self.original or statistics)
        return lambda block, apart, _: divergences(block)[apart] ** exponent


# From a block of classes, a mask of its pairs and their squared distances, to their weights.
_Rule = Callable[[slice, np.ndarray, Floats], Floats]


def _whitened_means(statistics: ClassStatistics) -> Floats:
    """Rows whose distances are Mahalanobis distances. Sw is shrunk, as it may be singular."""
    variances, axes = eigenpairs(statistics.within)
    variances, _ = shrunk(variances, statistics.degrees_of_freedom, statistics.variance)
    rows_per_sample = statistics.means[0].size // len(axes)
    return as_rows(statistics.centred_means @ (axes * np.sqrt(rows_per_sample / variances)))


def _apac(squares: Floats) -> Floats:
    from scipy.special import erf  # slow to import, and needed nowhere else

    squares = np.maximum(squares, COINCIDENT)
    weights: Floats = erf(np.sqrt(squares / 8)) / (2 * squares)
    return weights


def _divergences(statistics: ClassStatistics) -> Callable[[slice], Floats]:
    """Symmetric divergences between diagonal Gaussians, from a block of classes to all."""
    assert statistics.spreads is not None
    spreads, means = as_rows(statistics.spreads), as_rows(statistics.centred_means)
    counts = statistics.counts
    totals = spreads.sum(axis=0) / counts.sum() + statistics.priors @ means**2
    varying = totals > 0
    spreads, means = spreads[:, varying], means[:, varying]
    pooled = spreads.sum(axis=0) / max(counts.sum() - len(counts), 1)
    pooled = np.maximum(pooled, 1e-6 * totals[varying])
    variances = (spreads + POOLED_SAMPLES * pooled) / (counts - 1 + POOLED_SAMPLES)[:, None]

    # (v_i + (m_i - m_j)²) / v_j, summed over features, is an inner product of these two.
    moments = np.hstack([variances + means**2, -2 * means, np.ones((len(means), 1))])
    offsets = (means**2 / variances).sum(axis=1, keepdims=True) - means.shape[1]
    precisions = np.hstack([1 / variances, means / variances, offsets])
    return lambda block: np.maximum(
        (moments[block] @ precisions.T + precisions[block] @ moments.T) / 2, COINCIDENT
    )
