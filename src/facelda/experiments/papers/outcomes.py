"""The papers' classifier, and the tally of its hits over many splits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from facelda.experiments import intervals
from facelda.experiments.intervals import Estimate
from facelda.experiments.splits import Split
from facelda.subspace.arrays import Floats, Integers
from facelda.subspace.neighbours import nearest


def hits(features: Floats, labels: Integers, split: Split) -> np.ndarray:
    """For each test image, whether its Euclidean nearest neighbour shows the same person."""
    found = nearest(features[split.test], features[split.train])[0][:, 0]
    return np.asarray(labels[split.train[found]] == labels[split.test])


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Each test's photo and person, and whether each method was right."""

    photos: Integers
    people: Integers
    is_right: dict[str, np.ndarray]

    @classmethod
    def of(
        cls, labels: Integers, splits: Sequence[Split], parts: Sequence[dict[str, np.ndarray]]
    ) -> Self:
        photos = np.concatenate([split.test for split in splits])
        joined = {method: np.concatenate([part[method] for part in parts]) for method in parts[0]}
        return cls(photos, labels[photos], joined)

    def accuracy(self, method: str) -> Estimate:
        return intervals.accuracy(self.is_right[method], self.people, len(set(self.photos)))

    def gain(self, method: str, other: str) -> Estimate:
        return intervals.paired_difference(self.is_right[method], self.is_right[other], self.people)
