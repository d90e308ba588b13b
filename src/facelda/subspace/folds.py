"""Cross-validation within the training set, from which the decision rules are calibrated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from facelda.errors import ParameterError

from .arrays import Floats, Integers
from .checks import CountError
from .training import Solution, TrainingSet, places_in_class

N_FOLDS = 5
ENOUGH_PROBES = 1000


@dataclass(frozen=True, eq=False)
class Fold:
    """What was learnt from `rest`, and the held-out samples (n, outputs) in that projection."""

    solution: Solution
    rest: TrainingSet
    probes: Floats
    labels: Integers


def cross_validated(
    data: TrainingSet, solve: Callable[..., Solution], parameters: dict[str, Any]
) -> list[Fold]:
    """Solve without each fifth of the samples at hand. A class's only sample is never held out."""
    labels, places = data.indices, places_in_class(data.indices)
    can_spare = np.bincount(labels)[labels] > 1
    folds: list[Fold] = []
    for turn in range(N_FOLDS):
        # The label staggers small classes, so that no fold leaves them all with one sample.
        held = np.flatnonzero(can_spare & ((places + labels) % N_FOLDS == turn))[:ENOUGH_PROBES]
        if len(held) == 0 or sum(len(fold.labels) for fold in folds) >= ENOUGH_PROBES:
            continue
        rest = data.without(held)
        if solution := _solved_within_limits(rest, solve, parameters):
            probes = solution.projection.transform(data.samples[held].astype(float))
            folds.append(Fold(solution, rest, probes, labels[held]))
    return folds


def _solved_within_limits(
    data: TrainingSet, solve: Callable[..., Solution], parameters: dict[str, Any]
) -> Solution | None:
    """Fewer samples may allow fewer components than were asked for, or not vary at all."""
    try:
        return solve(data, **parameters)
    except CountError as error:
        if parameters.get(error.name) != error.limit:
            return _solved_within_limits(data, solve, parameters | {error.name: error.limit})
    except ParameterError:
        pass
    return None


def held_out_labels(folds: list[Fold], counts: Integers) -> tuple[Integers, Floats]:
    """All folds' labels (n,), and weights (n,) of sum 1 that restore the classes' true sizes."""
    labels = np.concatenate([fold.labels for fold in folds])
    weights = counts[labels] / np.bincount(labels)[labels]
    return labels, weights / weights.sum()
