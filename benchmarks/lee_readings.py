"""The gain from weighting with one axis on the Indian faces, under each reading of Lee's paper.

python -m benchmarks.lee_readings
"""

from itertools import product

import numpy as np
from scipy.spatial.distance import pdist, squareform

from benchmarks.face_sets import DATA
from benchmarks.tables import print_markdown
from facelda.experiments.papers.faces import FaceSet
from facelda.experiments.papers.outcomes import Outcomes, hits
from facelda.experiments.splits import Split
from facelda.subspace.eigen import discriminants
from facelda.subspace.statistics import ClassStatistics, class_statistics, scatter
from facelda.subspace.training import places_in_class

REPEATS = 30
PLAIN = "Plain 2D-LDA, accuracy"
# The men's folders in the numbered copy, model-labelled. Of the 39, 37 have ten pictures.
MEN = {"1", "2", "12", "23", *map(str, range(27, 62))}
# The weight is normalise(distance ** -first) ** second.
POWERS = {"1/d": (1, 1), "1/d, squared": (1, 2), "1/d²": (2, 1), "1/d², squared": (2, 2)}
NORMALISATIONS = {
    "sum": lambda weights: weights / weights.sum(),
    "rows": lambda weights: weights / weights.sum(axis=1, keepdims=True),
    "range": lambda weights: np.maximum(weights - weights[weights > 0].min(), 0) / weights.max(),
}


def best_axis(statistics: ClassStatistics, weights: np.ndarray) -> np.ndarray:
    pulls = (weights + weights.T) * np.outer(statistics.priors, statistics.priors)
    laplacian = np.diag(pulls.sum(axis=1)) - pulls
    means = statistics.centred_means
    between = scatter(means, np.tensordot(laplacian, means, 1))
    return discriminants(between, statistics.within, statistics.variance)[:, 0]


def trial(images: np.ndarray, labels: np.ndarray, split: Split) -> dict[str, np.ndarray]:
    indices = np.unique(labels[split.train], return_inverse=True)[1]
    statistics = class_statistics(images[split.train], indices)
    means = statistics.means
    axes = {PLAIN: best_axis(statistics, np.ones((len(means), len(means))))}
    places = {"images": means.reshape(len(means), -1), "projections": means @ axes[PLAIN]}
    for place, power, normalisation in product(places, POWERS, NORMALISATIONS):
        distances, (first, second) = squareform(pdist(places[place])), POWERS[power]
        weights = np.where(distances > 1e-6, distances, np.inf) ** -first
        weights = NORMALISATIONS[normalisation](weights) ** second
        axes[f"{place}; {power}; {normalisation}"] = best_axis(statistics, weights)
    return {reading: hits(images @ axis, labels, split) for reading, axis in axes.items()}


def casts() -> dict[str, FaceSet]:
    everyone = FaceSet.read(DATA / "faces" / "india", 10)
    labels = everyone.labels
    is_man = np.isin(everyone.names, list(MEN)) & (np.bincount(labels)[labels] >= 10)
    men = everyone.only(np.flatnonzero(is_man & (places_in_class(labels) < 10)))
    return {
        "61": everyone,
        "60": everyone.without_doubles(),
        "37": men,
        "36": men.without_doubles(),
    }


def column(faces: FaceSet, splits: list[Split]) -> dict[str, str]:
    """A star marks a gain whose 95% interval excludes zero."""
    images, labels = np.array(faces.pictures, float), faces.labels
    outcomes = Outcomes.of(labels, splits, [trial(images, labels, split) for split in splits])
    gains = {reading: outcomes.gain(reading, PLAIN) for reading in outcomes.is_right}
    cells = {
        reading: f"{100 * gain.mean:+z.1f}" + r"\*" * (gain.low * gain.high > 0)
        for reading, gain in gains.items()
    }
    return cells | {PLAIN: f"{100 * outcomes.accuracy(PLAIN).mean:.1f}"}


if __name__ == "__main__":
    people = casts()
    for k in (4, 9):
        columns = {}
        for name, faces in people.items():
            columns[f"{name}, random"] = column(faces, faces.splitter.random(k, REPEATS))
            columns[f"{name}, first"] = column(faces, [faces.splitter.first(k)])
        print(f"\n{k} training images\n")
        print_markdown(
            ["Distance; weight; normalisation", *columns],
            ([row, *(cells[row] for cells in columns.values())] for row in columns["61, first"]),
        )
