"""A learnt projection, and the rule by which it names a class."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from facelda.errors import ParameterError
from facelda.subspace.arrays import Floats, Labels
from facelda.subspace.calibration import Calibration
from facelda.subspace.checks import check_choice, check_count, check_finite
from facelda.subspace.folds import cross_validated
from facelda.subspace.gallery import Gallery
from facelda.subspace.methods import METHODS
from facelda.subspace.neighbours import METRICS
from facelda.subspace.probabilities import log_softmax
from facelda.subspace.projection import Projection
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
        weights = np.asarray(data.counts if self.priors is None else self.priors)
        fits = weights.shape == data.classes.shape and weights.dtype.kind in "iuf"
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
        calibration: None where only the neighbours' vote is asked for.
        prior_shift: (C,), the logarithm of each prior over the class's share of the training set.
    """

    projection: Projection
    gallery: Gallery
    classes: Labels
    rule: Rule
    calibration: Calibration | None
    prior_shift: Floats

    def predict(self, samples: Floats) -> Labels:
        if self.calibration is not None:
            return self.classes[self._scores(samples).argmax(axis=1)]
        probes = project(samples, self.projection)
        return self.classes[self.gallery.vote(probes, self.rule.n_neighbors, self.rule.metric)]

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
        linear = self.calibration.linear
        weights = self.projection.transposed(linear.weights)
        intercepts = linear.offsets + self.prior_shift - weights @ self.projection.mean.ravel()
        if len(self.classes) == 2:
            return np.diff(weights, axis=0), np.diff(intercepts)
        return weights, intercepts

    def _scores(self, samples: Floats) -> Floats:
        assert self.calibration is not None
        probes, rule = project(samples, self.projection), self.rule
        if rule.is_gaussian:
            return self.calibration.linear(probes) + self.prior_shift
        scores = self.calibration.neighbour_scores(
            probes, self.gallery, rule.n_neighbors, rule.metric
        )
        return scores + self.prior_shift


@dataclass(frozen=True, eq=False)
class Classifier:
    """A method's solution. It is calibrated when that is first needed, since that takes refits.

    Attributes:
        data: the training set, compacted.
        is_thinned: whether the gallery holds only the first samples of each class.
    """

    method: str
    parameters: dict[str, Any]
    data: TrainingSet
    solution: Solution
    gallery: Gallery
    is_thinned: bool

    @classmethod
    def fit(cls, method: str, parameters: dict[str, Any], data: TrainingSet, rule: Rule) -> Self:
        rule.class_priors(data)
        solution = METHODS[method].solve(data, **parameters)
        # The Gaussian rule searches no gallery, so it spares the pass over all samples.
        is_thinned = data.summary is not None or (rule.is_gaussian and not data.is_wide)
        gallery = Gallery.of(solution, data, is_thinned)
        check_count("n_neighbors", rule.n_neighbors, len(gallery.rows), "the gallery's size")
        return cls(method, parameters, data.compacted(), solution, gallery, is_thinned)

    def scorer(self, rule: Rule, needs_scores: bool) -> Scorer:
        priors = np.maximum(rule.class_priors(self.data), np.finfo(float).tiny)
        shift = np.log(priors / (self.data.counts / self.data.count))
        is_plain_vote = not (needs_scores or rule.is_gaussian or rule.priors is not None)
        metric = None if rule.is_gaussian else rule.metric
        if not is_plain_vote and metric not in self._calibrations:
            self._calibrations[metric] = self._calibrated(metric)
        calibration = None if is_plain_vote else self._calibrations[metric]
        projection = self.solution.projection
        return Scorer(projection, self.gallery, self.data.classes, rule, calibration, shift)

    @cached_property
    def _calibrations(self) -> dict[str | None, Calibration]:
        """By the neighbours' metric; None for the Gaussian rule."""
        return {}

    def _calibrated(self, metric: str | None) -> Calibration:
        parameters = self.parameters
        if "shrinkage" in parameters:  # the folds must be as confident as the whole
            parameters = parameters | self.solution.chosen
        folds = cross_validated(self.data, METHODS[self.method].solve, parameters)
        closeness = None
        if metric is not None:
            closeness = [
                Gallery.of(fold.solution, fold.rest, self.is_thinned).closeness(fold.probes, metric)
                for fold in folds
            ]
        return Calibration.fit(self.solution, self.data, folds, closeness)


@np.errstate(invalid="ignore", over="ignore")
def project(samples: Floats, projection: Projection) -> Floats:
    features = projection.transform(samples)
    check_finite(features)
    return features


def reconstruct(features: Floats, projection: Projection, shape: tuple[int, ...]) -> Floats:
    check_finite(features)
    rows = projection.transposed(features) + projection.mean.ravel()
    return rows.astype(features.dtype, copy=False).reshape(-1, *shape)
