"""Calibrated scores of the classes under either decision rule."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .arrays import Floats
from .folds import Fold, held_out_labels
from .gallery import Neighbours
from .gaussian import GaussianRule, Gaussians, LinearScores
from .probabilities import led_by, likeliest_factors
from .training import Solution, TrainingSet


@dataclass(frozen=True, eq=False)
class Calibration:
    """Log-probabilities, up to a constant, as kinds of evidence times positive `factors`."""

    gaussian: LinearScores
    factors: Floats

    @classmethod
    def fit(
        cls,
        solution: Solution,
        data: TrainingSet,
        folds: list[Fold],
        searches: list[Neighbours] | None,
    ) -> Self:
        """`searches` has the neighbour rule of each fold, or is None for the Gaussian rule."""
        rule = GaussianRule()
        factors: Floats = np.ones(1 if searches is None else 3)
        if folds:
            rule, scores = GaussianRule.fit(folds, data.counts)
            evidence = [
                _evidence(fold.probes, scores[i], searches[i] if searches else None)
                for i, fold in enumerate(folds)
            ]
            factors = likeliest_factors(np.hstack(evidence), *held_out_labels(folds, data.counts))
        return cls(rule.scores(Gaussians(solution, data), data.counts / data.count), factors)

    def scores(self, probes: Floats, search: Neighbours | None) -> Floats:
        """(n, C), for projected samples (n, outputs)."""
        return np.tensordot(self.factors, _evidence(probes, self.gaussian(probes), search), 1)


def _evidence(probes: Floats, gaussian: Floats, search: Neighbours | None) -> Floats:
    """(kinds, n, C). The neighbours name the class; the other kinds tell only how clear that is."""
    if search is None:
        return gaussian[None]
    winners, votes = search.votes(probes)
    return np.stack([led_by(gaussian, winners), led_by(search.closeness(probes), winners), votes])
