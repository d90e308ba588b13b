"""Optimized LDA (Zhuang, Zhang and Li 2007), and the choice of its e from training data."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Integers, Labels
from .checks import check_choice, check_count, check_number
from .eigen import has_full_rank, range_eigenpairs, rank
from .neighbours import squared_distances
from .one_dimensional import fisher_vectors, leading, plain_lda, standardised_space
from .principal import Space, spanned_space
from .projection import Projection
from .statistics import ClassStatistics
from .training import KEPT_PER_CLASS, Solution, TrainingSet, check_classes, places_in_class, shaped
from .weights import Weighting, needs_spreads

SCATTERS = ("total", "within")
# The size of the weighted Sb beside Sw in the paper's own setting, small faces in 0-255.
BETWEEN_SHARE = 1e-6
FIRST_CANDIDATE = 100

# Validation stops after this many held-out samples or folds, and looks at this many classes.
ENOUGH_PROBES = 320
MOST_FOLDS = 8
MOST_CLASSES = 256
MARGIN_SOFTNESS = 0.05


@dataclass(frozen=True, eq=False)
class _Spectrum:
    """The eigenpairs of Sw or of the weighted total scatter, which serve every e."""

    statistics: ClassStatistics
    between: Floats
    variances: Floats
    axes: Floats

    def discriminants(self, e: int) -> tuple[Floats, Floats]:
        return fisher_vectors(self.statistics, self.between, self.variances[:e], self.axes[:, :e])


class OptimizedPath:
    """Optimized LDA for every e, from one decomposition.

    Args:
        data: a training set of rows.
        scatter: "total" or "within", the matrix whose first e eigenvectors are kept.
        between_scale: the factor of the weighted Sb in the total scatter. 1 is the paper's
            literal sum, which depends on the data's unit; "auto" does not.

    Attributes:
        rank: the rank of the chosen scatter and the largest e; for "total", the paper's b.
    """

    def __init__(
        self,
        data: TrainingSet,
        *,
        scatter: str = "total",
        weighting: Weighting = "inverse-distance",
        power: float = 2.0,
        between_scale: float | str = "auto",
    ) -> None:
        _check_scatter(scatter, between_scale)
        self._between_scale = between_scale if scatter == "total" else 0.0
        self._space = spanned_space(data)
        statistics = self._space.statistics
        check_classes(statistics)
        self._weights = self._space.weights(weighting, power)
        self._spectrum = self._decompose(statistics)
        self.rank = len(self._spectrum.variances)

    @cached_property
    def within_rank(self) -> int:
        """The rank of Sw, the paper's a."""
        statistics = self._space.statistics
        return rank(np.linalg.eigvalsh(statistics.within), statistics.variance)

    @classmethod
    def of(cls, samples: NDArray[Any], labels: Labels, **parameters: Any) -> "OptimizedPath":
        """Start from (n, d) rows or (n, h, w) images, and (n,) labels."""
        spreads = needs_spreads(parameters.get("weighting"))
        data = TrainingSet(shaped(samples, images=False), np.asarray(labels), spreads=spreads)
        return cls(data, **parameters)

    def _decompose(self, statistics: ClassStatistics) -> _Spectrum:
        between = self._weights.between(statistics)
        scale = self._between_scale
        if isinstance(scale, str):
            # The second term keeps Sb above rounding error when Sw is zero.
            spread = np.trace(statistics.within) + 1e-2 * statistics.variance
            scale = BETWEEN_SHARE * spread / (np.trace(between) or 1)
        total = statistics.within + scale * between
        trace = self._space.statistics.variance  # a fold inherits the rounding of the whole
        variances, axes = range_eigenpairs(total, max(trace, np.trace(total)))
        if len(variances) == 0:  # Sw is zero, and has no eigenvectors to prefer
            variances, axes = range_eigenpairs(statistics.between, trace)
        return _Spectrum(statistics, between, variances, axes)

    def candidates(self) -> list[int]:
        """The paper's five values of e: evenly from min(rank Sw, 100) to `rank`. Some may tie."""
        first = max(1, min(self.within_rank, FIRST_CANDIDATE, self.rank))
        return [round(e) for e in np.linspace(first, self.rank, 5)]

    def solution(self, n_eigenvectors: int | str, n_components: int | None = None) -> Solution:
        if n_eigenvectors == "auto":
            n_eigenvectors = self.choose(n_components)
        e = check_count("n_eigenvectors", n_eigenvectors, self.rank, "the rank of the scatter")
        vectors, ratios = self._spectrum.discriminants(e)
        return self._space.solution(leading(vectors, n_components), ratios, n_eigenvectors=e)

    def projection(self, n_eigenvectors: int | str, n_components: int | None = None) -> Projection:
        """The projection for one e, or for "auto". By default it has min(e, C - 1) components."""
        return self.solution(n_eigenvectors, n_components).projection

    def choose(self, n_components: int | None = None) -> int:
        """The candidate that recognises held-out training samples by the widest soft margin."""
        statistics = self._space.statistics
        most = min(len(statistics.counts) - 1, self.rank)
        needed = leading(np.empty((0, most)), n_components).shape[1]
        candidates = sorted({max(e, needed) for e in self.candidates()})
        if len(candidates) == 1:
            return candidates[0]

        labels = self._space.data.indices
        places = places_in_class(labels)
        # Classes with samples to spare come first; single samples serve only as rivals.
        classes = np.argsort(statistics.counts < 2, kind="stable")[:MOST_CLASSES]
        used = (places < KEPT_PER_CLASS) & np.isin(labels, classes)
        points, labels = self._space.coordinates(used), labels[used]
        scores = np.zeros(len(candidates))
        for held in _folds(labels, places[used]):
            rest = statistics.without(points[held], labels[held])
            if rest.variance < 1e-6 * statistics.variance:  # only the held-out samples differed
                continue
            fold = self._decompose(rest)
            for i, e in enumerate(candidates):
                vectors = fold.discriminants(self._counterpart(e, fold))[0][:, :n_components]
                scores[i] += _soft_accuracy(points @ vectors, labels, held)
        # With nothing to hold out all scores tie, and the largest e discards least.
        return max(zip(scores, candidates, strict=True))[1]

    def _counterpart(self, e: int, fold: _Spectrum) -> int:
        """The e that stands in a fold's shorter spectrum where `e` stands in the whole."""
        lost = self.rank - len(fold.variances)
        return max(1, round(e - lost * min(1, e / max(self.within_rank, 1))))


def _folds(labels: Integers, places: Integers) -> list[NDArray[np.bool_]]:
    """Masks of held-out samples: one from each class, but a pair gives one only half the time.

    Taking one from every pair at once would leave Sw zero.
    """
    counts = np.bincount(labels)[labels]
    is_pair = counts == 2
    pair_number = np.cumsum(np.bincount(labels) == 2)[labels]
    folds: list[NDArray[np.bool_]] = []
    for turn in range(MOST_FOLDS):
        # Each second turn takes the other half of the pairs; each fourth splits them anew.
        pair_gives = (pair_number >> (turn // 4)) % 2 == turn % 2
        from_pairs = pair_gives & (places == turn // 2 % 2)
        held = np.where(is_pair, from_pairs, (counts > 2) & (places == (turn + labels) % counts))
        if held.any() and not any(np.array_equal(held, fold) for fold in folds):
            folds.append(held)
        if np.sum(folds) >= ENOUGH_PROBES:
            break
    return folds


def _check_scatter(scatter: str, between_scale: float | str) -> None:
    check_choice("scatter", scatter, SCATTERS)
    if between_scale != "auto":
        check_number("between_scale", between_scale, 0)


def _soft_accuracy(features: Floats, labels: Integers, held: NDArray[np.bool_]) -> float:
    """Count the held-out samples nearer to their own class than to any other, near ties as half."""
    distances = np.sqrt(squared_distances(features[held], features[~held]))
    same = labels[held, None] == labels[~held]
    own = np.where(same, distances, np.inf).min(axis=1)
    rival = np.where(same, np.inf, distances).min(axis=1)
    margins = (rival - own) / np.maximum(rival + own, np.finfo(float).tiny)
    return float((1 + np.tanh(margins / MARGIN_SOFTNESS)).sum() / 2)


def optimized_lda(
    data: TrainingSet,
    *,
    n_components: int | None = None,
    n_eigenvectors: int | str = "auto",
    scatter: str = "total",
    weighting: Weighting = "inverse-distance",
    power: float = 2.0,
    between_scale: float | str = "auto",
) -> Solution:
    """Discriminants within the first e eigenvectors of a scatter. See OptimizedPath."""
    _check_scatter(scatter, between_scale)
    if space := _whole_space(data, n_eigenvectors):
        solution = plain_lda(space, n_components, weighting, power)
        return replace(solution, chosen={"n_eigenvectors": len(space.variances)})
    path = OptimizedPath(
        data, scatter=scatter, weighting=weighting, power=power, between_scale=between_scale
    )
    return path.solution(n_eigenvectors, n_components)


def _whole_space(data: TrainingSet, n_eigenvectors: int | str) -> Space | None:
    """The standardised space, if Sw is regular there and all its eigenvectors are to be kept."""
    is_auto = n_eigenvectors == "auto"
    if is_auto and data.samples.shape[1] > FIRST_CANDIDATE:  # then there are candidates to try
        return None
    space = standardised_space(data)
    if space is None or not has_full_rank(space.statistics.within):
        return None
    return space if is_auto or n_eigenvectors == len(space.variances) else None
