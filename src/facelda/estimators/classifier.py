"""A learnt projection, and the rule by which it names a class."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from facelda.errors import ParameterError
from facelda.subspace.arrays import Floats, Labels, as_rows
from facelda.subspace.calibration import Calibration
from facelda.subspace.checks import check_choice, check_count, check_finite
from facelda.subspace.folds import Fold, cross_validated
from facelda.subspace.gallery import Gallery, Neighbours
from facelda.subspace.methods import METHODS
from facelda.subspace.neighbours import METRICS
from facelda.subspace.probabilities import log_softmax
from facelda.subspace.projection import Projection
from facelda.subspace.statistics import spaced
from facelda.subspace.training import Solution, TrainingSet

RULES = ("neighbors", "gaussian")


@dataclass(frozen=True, eq=False)
class Rule:
    """The parameters that decide a class, as opposed to those that shape the projection."""

    rule: str
    priors: Any
    n_neighbors: int
    metric: str

    def __post_init__(self) -> None:
        check_choice("rule", self.rule, RULES)
        check_choice("metric", self.metric, METRICS)

    @property
    def is_gaussian(self) -> bool:
        return self.rule == "gaussian"

    def class_priors(self, data: TrainingSet) -> Floats:
        """(C,), of sum 1. By default, the classes' shares of the training samples."""
        try:
            weights = np.asarray(data.counts if self.priors is None else self.priors, float)
        except (TypeError, ValueError):
            weights = np.empty(0)
        fits = weights.shape == data.classes.shape
        if not (fits and weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise ParameterError(
                f"priors={self.priors!r} must be {len(data.classes)} numbers, one for each class, "
                "none negative and not all 0."
            )
        priors: Floats = weights / weights.sum()
        return priors


@dataclass(frozen=True, eq=False)
class Scorer:
    """All that prediction needs, and so all that travels to a Dask worker.

    Attributes:
        search: None under the Gaussian rule.
        calibration: None where only the neighbours' vote is asked for.
        prior_shift: (C,), the logarithm of each prior over the class's share of the training set.
    """

    projection: Projection
    classes: Labels
    search: Neighbours | None
    calibration: Calibration | None
    prior_shift: Floats

    def predict(self, samples: Floats) -> Labels:
        if self.search is not None and self.calibration is None:
            winners = self.search.winners(project(samples, self.projection))
        else:
            winners = self._scores(samples).argmax(axis=1)
        return self.classes[winners]

    def decision_function(self, samples: Floats) -> Floats:
        scores = self._scores(samples)
        return scores[:, 1] - scores[:, 0] if len(self.classes) == 2 else scores

    def predict_log_proba(self, samples: Floats) -> Floats:
        return log_softmax(self._scores(samples))

    def predict_proba(self, samples: Floats) -> Floats:
        return np.exp(self.predict_log_proba(samples))

    def coefficients(self) -> tuple[Floats, Floats]:
        """The Gaussian rule's `decision_function` as weights of the features, and intercepts."""
        assert self.calibration is not None
        linear, [factor] = self.calibration.gaussian, self.calibration.factors
        weights = self.projection.transposed(factor * linear.weights)
        intercepts = factor * linear.offsets + self.prior_shift
        intercepts -= weights @ self.projection.mean.ravel()
        if len(self.classes) == 2:
            return np.diff(weights, axis=0), np.diff(intercepts)
        return weights, intercepts

    def _scores(self, samples: Floats) -> Floats:
        assert self.calibration is not None
        probes = project(samples, self.projection)
        return self.calibration.scores(probes, self.search) + self.prior_shift


@dataclass(frozen=True, eq=False)
class Classifier:
    """A method's solution. It is calibrated when that is first needed, since that takes refits.

    Attributes:
        data: the training set, compacted.
        is_thinned: whether the gallery holds only the first samples of each class.
        fingerprint: a few values of `data`, which may be the caller's own array.
        calibrations: those made so far, by the settings of the neighbour search.
    """

    method: str
    parameters: dict[str, Any]
    data: TrainingSet
    solution: Solution
    gallery: Gallery
    is_thinned: bool
    fingerprint: Floats
    calibrations: dict[object, Calibration] = field(default_factory=dict)

    @classmethod
    def fit(cls, method: str, parameters: dict[str, Any], data: TrainingSet, rule: Rule) -> Self:
        rule.class_priors(data)
        solution = METHODS[method].solve(data, **parameters)
        # The Gaussian rule searches no gallery, so it spares the pass over all samples.
        is_thinned = data.summary is not None or (rule.is_gaussian and not data.is_wide)
        gallery = Gallery.of(solution, data, is_thinned)
        if not rule.is_gaussian:
            check_count("n_neighbors", rule.n_neighbors, len(gallery.rows), "the gallery's size")
        small = data.compacted()
        return cls(method, parameters, small, solution, gallery, is_thinned, _fingerprint(small))

    def scorer(self, rule: Rule, needs_scores: bool) -> Scorer:
        with np.errstate(divide="ignore"):  # a prior of 0 rules its class out
            shift = np.log(rule.class_priors(self.data) / (self.data.counts / self.data.count))
        search = None
        if not rule.is_gaussian:
            search = Neighbours(self.gallery, rule.n_neighbors, rule.metric)
        is_plain_vote = search and not needs_scores and rule.priors is None
        calibration = None if is_plain_vote else self._calibration(search)
        return Scorer(self.solution.projection, self.data.classes, search, calibration, shift)

    def _calibration(self, search: Neighbours | None) -> Calibration:
        key = search and (search.count, search.metric)
        if key not in self.calibrations:
            if not np.array_equal(self.fingerprint, _fingerprint(self.data)):
                raise ParameterError(
                    "The training array has changed since fit, and calibration needs it as it was; "
                    "fit on a copy."
                )
            parameters = self.parameters
            if "shrinkage" in parameters:  # the folds must be as confident as the whole
                parameters = parameters | self.solution.chosen
            folds = cross_validated(self.data, METHODS[self.method].solve, parameters)
            searches = None if search is None else [self._within(fold, search) for fold in folds]
            self.calibrations[key] = Calibration.fit(self.solution, self.data, folds, searches)
        return self.calibrations[key]

    def _within(self, fold: Fold, search: Neighbours) -> Neighbours:
        gallery = Gallery.of(fold.solution, fold.rest, self.is_thinned)
        return Neighbours(gallery, min(search.count, len(gallery.rows)), search.metric)


def _fingerprint(data: TrainingSet) -> Floats:
    return spaced(as_rows(data.samples).T).copy()


@np.errstate(invalid="ignore", over="ignore")
def project(samples: Floats, projection: Projection) -> Floats:
    features = projection.transform(samples)
    check_finite(features)
    return features


def reconstruct(features: Floats, projection: Projection, shape: tuple[int, ...]) -> Floats:
    check_finite(features)
    rows = projection.transposed(features) + projection.mean.ravel()
    return rows.astype(features.dtype, copy=False).reshape(-1, *shape)
