"""The Gaussian rule: in the projection, each class is a Gaussian, and all share a covariance.

A projection parts its training samples better than new ones. Held-out samples therefore decide
how far the covariance is shrunk, how far the means are, and how widely samples scatter.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Floats, Integers, as_rows
from .eigen import eigenpairs, restricted
from .folds import Fold, held_out_labels
from .probabilities import brier_score
from .scaling import rescaled, target_scales
from .statistics import ClassStatistics, class_statistics
from .training import Solution, TrainingSet

# Candidates for the share of the total variance that is added to the covariance.
RIDGES = np.logspace(2, -10, 13)
# Even where held-out samples show no trace of their class, equal priors leave it to the means.
LEAST_REACH = 1e-3
# A squared error counts as at most this many times the median one.
OUTLIER = 10


@dataclass(frozen=True, eq=False)
class LinearScores:
    """Scores each class by `features @ weights.T + offsets`: (C, outputs) and (C,)."""

    weights: Floats
    offsets: Floats

    def __call__(self, features: Floats) -> Floats:
        return features @ self.weights.T + self.offsets


class Gaussians:
    """The classes of a training set in its projection.

    The rows of a projected image are taken as independent, with one covariance.

    Attributes:
        means: (C, outputs), centred.
        frequencies: (C,), the classes' shares of the training samples.
    """

    def __init__(self, solution: Solution, data: TrainingSet) -> None:
        self._statistics = statistics = _projected(solution, data)
        self.means, self.frequencies = as_rows(statistics.means), statistics.priors
        self._spectrum = None
        if solution.target is not None:
            scales = target_scales(statistics.variances, statistics.mean, solution.target)
            spreads, axes = eigenpairs(rescaled(statistics, scales).within)
            self._spectrum = spreads, axes * scales[:, None]

    def templates(self, ridge: float) -> Floats:
        """The means over the covariance, (C, outputs), scaled to give the means an average of 1."""
        templates = self.means
        if self._spectrum is not None:
            spreads, axes = self._spectrum
            templates = as_rows((self._statistics.means @ axes / (spreads + ridge)) @ axes.T)
        size = self.frequencies @ np.vecdot(self.means, templates)
        return templates / (size or 1)


@dataclass(frozen=True)
class GaussianRule:
    """How new samples lie about the class means.

    Attributes:
        ridge: one of RIDGES.
        reach: the factor, up to 1, from a class's mean in training to that of its new samples.
        variance: that of new samples about those means, as the templates measure it.
    """

    ridge: float = 1.0
    reach: float = 1.0
    variance: float = 1.0

    def scores(self, classes: Gaussians) -> LinearScores:
        """Log-posteriors up to a constant, with the training frequencies as priors."""
        weights = classes.templates(self.ridge) * (self.reach / self.variance)
        offsets = np.log(classes.frequencies) - self.reach / 2 * np.vecdot(classes.means, weights)
        return LinearScores(weights, offsets)

    @classmethod
    def fit(cls, folds: list[Fold], counts: Integers) -> tuple[Self, Floats]:
        """The rule that suits the held-out samples, and their scores (n, C) under it."""
        labels, shares = held_out_labels(folds, counts)
        models = [(Gaussians(fold.solution, fold.rest), fold) for fold in folds]

        def matched(ridge: float) -> tuple[Self, Floats]:
            found, expected = np.concatenate(
                [
                    np.stack([fold.probes, classes.means[fold.labels]]) @ classes.templates(ridge).T
                    for classes, fold in models
                ],
                axis=1,
            )
            reach, variance = _moments(found, expected, labels, shares, counts / counts.sum())
            rule = cls(ridge, reach, variance)
            return rule, np.vstack([rule.scores(classes)(fold.probes) for classes, fold in models])

        ridges = RIDGES if folds[0].solution.target else [1.0]
        return min(map(matched, ridges), key=lambda match: brier_score(match[1], labels, shares))


def _moments(
    found: Floats, expected: Floats, labels: Integers, shares: Floats, frequencies: Floats
) -> tuple[float, float]:
    """The reach and variance, from the templates' products (n, C) with samples and their means."""
    # A few wild samples would otherwise leave every decision to the priors.
    errors = (found - expected) ** 2 @ frequencies
    limit = OUTLIER * np.median(errors) + np.finfo(float).eps
    shares = shares * limit / np.maximum(errors, limit)
    own = np.arange(len(labels)), labels
    reach = float(np.clip(shares @ found[own] / (shares @ expected[own] or 1), LEAST_REACH, 1))
    variance = np.average((found - reach * expected) ** 2 @ frequencies, weights=shares)
    return reach, max(float(variance), float(np.finfo(float).eps))


def _projected(solution: Solution, data: TrainingSet) -> ClassStatistics:
    """The statistics of the projected samples, as (rows, components) matrices."""
    projection = solution.projection
    shape = (-1, projection.n_outputs // projection.n_components, projection.n_components)
    if solution.features is not None:
        return class_statistics(solution.features.reshape(shape), data.indices)
    original = data.statistics
    means = projection.transform(original.means).reshape(shape)
    return ClassStatistics(original.counts, means, restricted(original.within_sum, projection.axes))
