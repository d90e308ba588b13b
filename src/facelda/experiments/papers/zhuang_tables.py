"""Tables 1 and 2 of Zhuang, Zhang and Li: four methods against the number of training images."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from facelda.experiments.answers import answer
from facelda.experiments.dataset import Dataset
from facelda.experiments.jobs import Jobs
from facelda.experiments.papers.findings import Claim, Exhibit, Series, span
from facelda.experiments.papers.outcomes import Outcomes, hits
from facelda.experiments.splits import Split, Splitter
from facelda.faces.geometry import Pixels
from facelda.subspace.arrays import Integers
from facelda.subspace.methods import METHODS
from facelda.subspace.optimized import OptimizedPath

Published = dict[str, list[float]]  # from k = 2 upwards

OPTIMIZED = "Optimized LDA"
ORL: Published = {
    "PCA": [76.57, 82.06, 87.17, 90.07, 92.65, 93.72, 95.42, 95.75],
    "PCA+LDA": [78.36, 85.62, 89.97, 91.73, 93.48, 93.88, 94.33, 94.50],
    "DLDA": [77.97, 84.92, 89.32, 91.97, 93.73, 95.06, 95.88, 96.25],
    OPTIMIZED: [82.57, 89.69, 93.94, 96.65, 97.52, 98.47, 98.92, 99.50],
}
YALE: Published = {
    "PCA": [62.32, 71.19, 72.38, 73.33, 74.96, 75.76, 75.89, 76.04, 76.56],
    "PCA+LDA": [62.57, 72.64, 74.76, 75.78, 76.44, 77.37, 77.82, 77.94, 78.44],
    "DLDA": [66.27, 72.81, 74.92, 75.67, 76.73, 77.89, 78.18, 78.78, 78.89],
    OPTIMIZED: [73.78, 80.53, 81.87, 83.25, 85.56, 86.59, 87.11, 89.33, 90.91],
}
BASELINES = {"PCA": "pca", "PCA+LDA": "fisherfaces", "DLDA": "direct-lda"}
TEST_CHOSEN = f"{OPTIMIZED}, e chosen on the test images"
TRAINING_CHOSEN = f"{OPTIMIZED}, e chosen on the training images"
RECOGNIZER = "Recogniser on texture"
TOLERANCE = 0.7  # points below a printed figure that still count as reaching it


def literal_path(images: Pixels, labels: Integers, split: Split, scatter: str) -> OptimizedPath:
    """With the total scatter as the paper's plain sum, which suits pixels from 0 to 255."""
    train = split.train
    return OptimizedPath.of(images[train], labels[train], scatter=scatter, between_scale=1)


def measure(
    images: Pixels,
    labels: Integers,
    sizes: Sequence[int],
    repeats: int,
    seed: int,
    jobs: Jobs,
    described: Dataset | None = None,
) -> list[Outcomes]:
    """The outcomes at each training size; with `described`, the recogniser's too."""
    plans = [Splitter(labels).random(k, repeats, seed) for k in sizes]
    splits = [split for plan in plans for split in plan]
    parts = jobs.run(_run_split, [(images, labels, split) for split in splits])
    if described:
        arrays = described.gallery, labels, described.has_face
        answers = jobs.run(
            answer, [(*arrays, split, [described.settings.method]) for split in splits]
        )
        for part, [each] in zip(parts, answers, strict=True):
            part[RECOGNIZER] = each.is_right
    remaining = iter(parts)
    return [Outcomes.of(labels, plan, list(islice(remaining, len(plan)))) for plan in plans]


def _run_split(images: Pixels, labels: Integers, split: Split) -> dict[str, np.ndarray]:
    pixels = images.astype(float)
    is_right = {}
    for label, method in {**BASELINES, TRAINING_CHOSEN: "optimized-lda"}.items():
        projection = METHODS[method](pixels[split.train], labels[split.train])
        is_right[label] = hits(projection.transform(pixels), labels, split)
    path = literal_path(images, labels, split, "total")
    tried = (hits(path.projection(e).transform(pixels), labels, split) for e in path.candidates())
    is_right[TEST_CHOSEN] = max(tried, key=np.count_nonzero)
    return is_right


def sizes_in(published: Published) -> list[int]:
    return list(range(2, 2 + len(published[OPTIMIZED])))


def table(name: str, caption: str, published: Published, outcomes: list[Outcomes]) -> Exhibit:
    series = []
    for method, printed in published.items():
        series.append(Series(f"{method}, paper", printed, is_published=True))
        ours = [TEST_CHOSEN, TRAINING_CHOSEN, RECOGNIZER] if method == OPTIMIZED else [method]
        series += [
            Series.of(label, [each.accuracy(label) for each in outcomes])
            for label in ours
            if label in outcomes[0].is_right
        ]
    return Exhibit(name, caption, "Training images per person", sizes_in(published), series)


def claims(data: str, published: Published, outcomes: list[Outcomes]) -> Iterator[Claim]:
    reached = [100 * each.accuracy(TEST_CHOSEN).mean for each in outcomes]
    gaps = list(np.subtract(reached, published[OPTIMIZED]))
    yield Claim(
        f"On {data}, {OPTIMIZED} reaches the printed accuracy under the paper's protocol.",
        bool(min(gaps) >= -TOLERANCE),
        f"Ours less the paper's is {span(gaps)} points; {TOLERANCE} below counts as reached.",
    )
    for label, how in ((TEST_CHOSEN, "test"), (TRAINING_CHOSEN, "training")):
        leads = [
            each.gain(label, max(BASELINES, key=lambda name: each.is_right[name].mean()))
            for each in outcomes
        ]
        ahead, clear = sum(lead.mean > 0 for lead in leads), sum(lead.low > 0 for lead in leads)
        yield Claim(
            f"On {data}, it beats PCA, PCA+LDA and DLDA at every training size, "
            f"with e chosen on the {how} images.",
            ahead == len(leads),
            f"Its lead over the best is {span([100 * lead.mean for lead in leads])} points: "
            f"ahead at {ahead} of {len(leads)} sizes, and beyond the 95% interval at {clear}.",
        )
