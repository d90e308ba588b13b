"""Calibrated scores of the classes under either decision rule."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Floats
from .folds import Fold, held_out_labels
from .gallery import Gallery
from .gaussian import GaussianRule, Gaussians, LinearScores
from .probabilities import led_by, likeliest_factors, log_softmax
from .training import Solution, TrainingSet


@dataclass(frozen=True, eq=False)
class Calibration:
    """Log-probabilities are, up to a constant, `linear` plus `sharpness` times the closeness."""

    linear: LinearScores
    sharpness: float

    @classmethod
    def fit(
        cls,
        solution: Solution,
        data: TrainingSet,
        folds: list[Fold],
        closeness: list[Floats] | None,
    ) -> Self:
        """`closeness` is that of each fold's probes to its gallery; the Gaussian rule has none."""
        rule, factors = GaussianRule(), np.ones(2)
        if folds:
            rule, scores = GaussianRule.fit(folds, data.counts)
            kinds = [scores] if closeness is None else [scores, np.vstack(closeness)]
            factors[: len(kinds)] = likeliest_factors(
                np.stack(kinds), *held_out_labels(folds, data.counts)
            )
        linear = rule.scores(Gaussians(solution, data), data.counts / data.count)
        linear = LinearScores(factors[0] * linear.weights, factors[0] * linear.offsets)
        return cls(linear, 0.0 if closeness is None else float(factors[1]))

    def neighbour_scores(
        self, probes: Floats, gallery: Gallery, n_neighbors: int, metric: str
    ) -> Floats:
        """Log-probabilities (n, C) in which the class that the neighbours vote for comes first."""
        scores = self.linear(probes) + self.sharpness * gallery.closeness(probes, metric)
        return led_by(log_softmax(scores), gallery.vote(probes, n_neighbors, metric))
