"""Who is nearest to a face by another `--method`: its projection, and the nearest photo in it."""

from dataclasses import dataclass

import numpy as np

from facelda.recognition.samples import Samples
from facelda.recognition.scorer import MOST_AXES
from facelda.subspace.arrays import Floats, Integers, squared_norms
from facelda.subspace.methods import METHODS
from facelda.subspace.neighbours import squared_distances
from facelda.subspace.projection import Projection


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`points` (N, k) are the photos, and `starts` (C,) each person's first."""

    projection: Projection
    points: Floats
    starts: Integers

    @classmethod
    def fit(cls, samples: Samples, method: str, shape: tuple[int, int]) -> "Neighbours":
        projection = METHODS[method](samples.rows.reshape(-1, *shape), samples.classes)
        projection = projection.truncated(min(projection.n_components, MOST_AXES))
        # In units of the gallery's radius, the distances of different fits compare.
        radius = np.sqrt(squared_norms(projection.transform(samples.rows)).mean()) or 1
        projection = Projection(projection.mean, projection.axes / radius).astype(np.float32)
        return cls(projection, projection.transform(samples.rows), samples.starts)

    def closeness(self, rows: Floats) -> Floats:
        """Minus the squared distance from each row to each person's nearest photo: (n, C)."""
        distances = squared_distances(self.projection.transform(rows), self.points)
        closeness: Floats = -np.minimum.reduceat(distances, self.starts, axis=1)
        return closeness
