"""Who is nearest to a face, by the chosen method."""

from dataclasses import dataclass

import numpy as np

from facelda.descriptors.describe import Descriptor
from facelda.recognition.settings import DEFAULT_METHOD
from facelda.recognition.space import MOST_AXES, Space
from facelda.subspace.arrays import Floats, Integers, class_starts
from facelda.subspace.methods import METHODS
from facelda.subspace.neighbours import squared_distances
from facelda.subspace.projection import Projection


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A method's projection, and the photos in it: points (N, k), labels (N,) ascending."""

    projection: Projection
    points: Floats
    labels: Integers

    def closeness(self, rows: Floats) -> Floats:
        """Minus the squared distance from each row to each person's nearest photo: (n, C)."""
        distances = squared_distances(self.projection.transform(rows), self.points)
        closeness: Floats = -np.minimum.reduceat(distances, class_starts(self.labels), axis=1)
        return closeness


@dataclass(frozen=True, eq=False)
class Matcher:
    """The default method is the space's own regularised LDA; any other adds `neighbours`.

    The evidence that accepts or rejects comes from the space under every method.
    """

    space: Space
    neighbours: Neighbours | None

    @classmethod
    def fit(
        cls, descriptors: Floats, labels: Integers, method: str, descriptor: Descriptor
    ) -> "Matcher":
        """From (photos, variants, d) descriptors, and labels that ascend from 0 to C - 1."""
        space = Space.fit(descriptors, labels, descriptor)
        if method == DEFAULT_METHOD or space.axes.shape[1] == 0:  # or nobody to tell apart
            return cls(space, None)
        rows = descriptors[:, 0].astype(np.float32)
        projection = METHODS[method](rows.reshape(-1, *descriptor.shape), labels)
        projection = projection.truncated(min(projection.n_components, MOST_AXES))
        projection = projection.astype(np.float32)
        return cls(space, Neighbours(projection, projection.transform(rows), labels))

    def compare(self, rows: Floats) -> tuple[Floats, Floats]:
        """For rows (n, d): how close each person is, and the evidence for them. Both (n, C)."""
        evidence = self.space.evidence(rows)
        closeness = evidence if self.neighbours is None else self.neighbours.closeness(rows)
        return closeness, evidence - self.space.handicaps
