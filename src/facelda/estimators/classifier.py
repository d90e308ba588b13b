"""A learnt projection and the gallery in which it looks for neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facelda.subspace.arrays import Floats, Integers, Labels
from facelda.subspace.checks import check_finite
from facelda.subspace.neighbours import nearest, vote
from facelda.subspace.projection import Projection
from facelda.subspace.training import Solution, TrainingSet


@dataclass(frozen=True, eq=False)
class Classifier:
    """All that prediction needs; `gallery_indices` (m,) point into `classes`."""

    projection: Projection
    chosen: dict[str, float]
    gallery: Floats
    gallery_indices: Integers
    classes: Labels

    @classmethod
    def of(cls, solution: Solution, data: TrainingSet) -> Self:
        """The gallery is the samples at hand, and the mean of each class that had more."""
        projection, indices = solution.projection, data.indices
        gallery = solution.features
        if gallery is None:
            gallery = projection.transform(data.samples)
        if data.summary is not None:
            thinned = np.flatnonzero(data.summary.counts > np.bincount(indices))
            gallery = np.vstack([gallery, projection.transform(data.summary.means[thinned])])
            indices = np.concatenate([indices, thinned])
        gallery = gallery.astype(data.samples.dtype, copy=False)
        return cls(projection, solution.chosen, gallery, indices, data.classes)

    def predict(self, samples: Floats, n_neighbors: int, metric: str) -> Labels:
        probes = project(samples, self.projection).astype(self.gallery.dtype, copy=False)
        neighbours, _ = nearest(probes, self.gallery, n_neighbors, metric)
        return self.classes[vote(self.gallery_indices[neighbours])]


@np.errstate(invalid="ignore", over="ignore")
def project(samples: Floats, projection: Projection) -> Floats:
    features = projection.transform(samples)
    check_finite(features)
    return features
