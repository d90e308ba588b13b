"""A learnt projection and the gallery in which it looks for neighbours."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from facelda.subspace.arrays import Floats, Integers, Labels
from facelda.subspace.checks import check_finite
from facelda.subspace.neighbours import nearest, vote
from facelda.subspace.projection import Projection
from facelda.subspace.statistics import spaced
from facelda.subspace.training import Solution, TrainingSet

MANY_COMPONENTS = 64
SINGLE_TOLERANCE = 1e-4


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
            gallery = _gallery(data.samples, projection)
        if data.summary is not None:
            thinned = np.flatnonzero(data.summary.counts > np.bincount(indices))
            gallery = np.vstack([gallery, projection.transform(data.summary.means[thinned])])
            indices = np.concatenate([indices, thinned])
        if data.samples.dtype == np.float32:
            gallery = gallery.astype(np.float32, copy=False)
        return cls(projection, solution.chosen, gallery, indices, data.classes)

    def predict(self, samples: Floats, n_neighbors: int, metric: str) -> Labels:
        probes = project(samples, self.projection)
        neighbours, _ = nearest(probes, self.gallery, n_neighbors, metric)
        return self.classes[vote(self.gallery_indices[neighbours])]


@np.errstate(all="ignore")
def _gallery(samples: Floats, projection: Projection) -> Floats:
    """Project in float32, at half the cost, if that pays and a spot check finds it accurate."""
    if projection.n_components >= MANY_COMPONENTS:
        gallery = projection.transform(samples, np.float32)
        exact = projection.transform(spaced(samples))
        error = np.abs(spaced(gallery) - exact).max()
        if error <= SINGLE_TOLERANCE * np.median(np.abs(exact)) and np.isfinite(gallery).all():
            return gallery
    return projection.transform(samples)


@np.errstate(invalid="ignore", over="ignore")
def project(samples: Floats, projection: Projection) -> Floats:
    features = projection.transform(samples)
    check_finite(features)
    return features
