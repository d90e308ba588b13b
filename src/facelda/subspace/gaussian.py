"""The Gaussian rule: in the projection, each class is a Gaussian, and all share a covariance.

A projection parts its training samples better than new ones. Held-out samples therefore decide
how far the covariance is shrunk, how noisy the means are, and how widely samples scatter.
"""

from dataclasses import dataclass
from functools import partial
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
# New samples reach this share of the way to their class mean at least, so the means always count.
LEAST_REACH = 1e-3
# A squared error counts as at most this many times the median one.
OUTLIER = 10
EPSILON = np.finfo(float).eps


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
        uncertainties: (C,), the variance of each centred mean, in that of one sample.
    """

    def __init__(self, solution: Solution, data: TrainingSet) -> None:
        self._statistics = statistics = _projected(solution, data)
        self.means = as_rows(statistics.means)
        self.uncertainties = 1 / statistics.counts - 1 / statistics.counts.sum()
        self._spectrum = None
        if solution.target is not None:
            scales = target_scales(statistics.variances, statistics.mean, solution.target)
            spreads, axes = eigenpairs(rescaled(statistics, scales).within)
            self._spectrum = spreads, axes * scales[:, None]

    def templates(self, ridge: float) -> Floats:
        """The means over the covariance, (C, outputs), in a unit that all folds share."""
        templates = self.means
        if self._spectrum is not None:
            spreads, axes = self._spectrum
            templates = as_rows((self._statistics.means @ axes / (spreads + ridge)) @ axes.T)
        size = np.vecdot(self.means - self.means.mean(axis=0), templates).mean()
        return templates / (size or 1)


@dataclass(frozen=True)
class GaussianRule:
    """How new samples lie about the class means.

    Attributes:
        ridge: one of RIDGES.
        noise: by how much the noise of one sample would lengthen a squared mean.
        confidence: the factor from the templates' scores to log-likelihoods.
    """

    ridge: float = 1.0
    noise: float = 0.0
    confidence: float = 1.0

    def scores(self, classes: Gaussians, priors: Floats) -> LinearScores:
        """Log-posteriors, up to a constant."""
        templates = classes.templates(self.ridge)
        lengths = np.vecdot(classes.means, templates) - self.noise * classes.uncertainties
        offsets = np.log(priors) - self.confidence * lengths / 2
        return LinearScores(self.confidence * templates, offsets)

    @classmethod
    def fit(cls, folds: list[Fold], counts: Integers) -> tuple[Self, list[Floats]]:
        """The rule that suits the held-out samples, and each fold's scores (n, C) under it."""
        labels, shares = held_out_labels(folds, counts)
        models = [(Gaussians(fold.solution, fold.rest), fold) for fold in folds]
        uncertainties = np.hstack([classes.uncertainties[fold.labels] for classes, fold in models])
        own, frequencies = (np.arange(len(labels)), labels), counts / counts.sum()

        def matched(ridge: float) -> tuple[Self, list[Floats]]:
            """Match the moments of the templates' products with samples and with their means."""
            found, expected = np.concatenate(
                [
                    np.stack([fold.probes, classes.means[fold.labels]]) @ classes.templates(ridge).T
                    for classes, fold in models
                ],
                axis=1,
            )
            # A few wild samples would otherwise leave every decision to the priors.
            errors = (found - expected) ** 2 @ frequencies
            limit = OUTLIER * np.median(errors) + EPSILON
            mean = partial(np.average, weights=shares * limit / np.maximum(errors, limit))
            shortfall = max(mean(expected[own] - found[own]), 0)
            length = mean(expected[own]) or 1
            reach = max(1 - shortfall / length, LEAST_REACH)
            variance = mean((found - reach * expected) ** 2 @ frequencies) / length + EPSILON
            rule = cls(ridge, shortfall / (mean(uncertainties) or 1), reach / variance)
            scores = [rule.scores(classes, frequencies)(fold.probes) for classes, fold in models]
            return rule, scores

        ridges = RIDGES if folds[0].solution.target else [1.0]
        matches: list[tuple[Self, list[Floats]]] = [matched(float(ridge)) for ridge in ridges]
        return min(matches, key=lambda match: brier_score(np.vstack(match[1]), labels, shares))


def _projected(solution: Solution, data: TrainingSet) -> ClassStatistics:
    """The statistics of the projected samples, as (rows, components) matrices."""
    projection = solution.projection
    shape = (-1, projection.n_outputs // projection.n_components, projection.n_components)
    if solution.features is not None:
        return class_statistics(solution.features.reshape(shape), data.indices)
    original = data.statistics
    means = projection.transform(original.means).reshape(shape)
    return ClassStatistics(original.counts, means, restricted(original.within_sum, projection.axes))
