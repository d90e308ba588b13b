"""Lee, Oh and Lee 2014: weighted 2D-LDA on the ORL and Indian faces."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from facelda.experiments.jobs import Jobs
from facelda.experiments.papers.faces import NO_ORL, FaceSet, Folder, find_orl
from facelda.experiments.papers.findings import Claim, Exhibit, Reproduction, Series, span
from facelda.experiments.papers.outcomes import Outcomes, hits
from facelda.experiments.splits import Split
from facelda.faces.geometry import Pixels
from facelda.parallel import Progress
from facelda.subspace.arrays import Integers
from facelda.subspace.methods import METHODS

TITLE = "Lee, Oh and Lee 2014: weighted 2D-LDA"
DIMENSIONS = [1, 5, 10, 20, 40, 80, 90]
LDA, PLAIN, WEIGHTED, GAIN = "LDA", "2D-LDA", "Weighted 2D-LDA", "Gain from weighting"
COMPARED = {LDA: "fisherfaces", "2D-PCA": "2d-pca", PLAIN: "2d-lda", WEIGHTED: "weighted-2d-lda"}
FIGURES = {"Table 2": "Figure 3", "Table 4": "Figure 4", "Table 5": "Figure 5"}
LONGEST_SIDE = 160  # a quarter of India's 640 still has the 90 columns that the paper projects on
INDIAN_PEOPLE = 61
CLAIMED_LEAD, LEAD_TOLERANCE = 20, 5  # points


def reproduce(
    orl: Folder | None = None,
    india: Folder | None = None,
    *,
    repeats: int = 30,
    seed: int = 0,
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> Reproduction:
    """Rebuild the parts whose faces are at hand. Any SOURCE may stand in for `india`."""
    found, jobs = Reproduction("lee2014", TITLE, repeats, seed), Jobs(n_jobs, progress)
    orl = find_orl(orl, is_needed=india is None)
    parts = []
    if orl is None:
        found.notices.append(f"Tables 2 and 3 and Figure 3 are left out: no ORL faces. {NO_ORL}")
    else:
        faces = FaceSet.read(orl, 10)
        found.notices += faces.size_notices("ORL", 40, 400)
        parts.append(("ORL", faces, {"Table 2": 5, "Table 3": 9}))
    if india is None:
        found.notices.append(
            "Tables 4 and 5 and Figures 4 and 5 are left out. "
            "Give the Indian Face Database, or a stand-in, with --india."
        )
    else:
        faces = FaceSet.read(india, 10)
        is_india = _is_india(faces)
        # One person under two names is the closest pair of classes, and would take all the weight.
        faces = faces.without_doubles()
        if is_india:
            found.notices += faces.size_notices("Indian set", 37, 370)
        else:
            found.notices.append(f"{faces.source} is a stand-in for the Indian Face Database.")
        parts.append(("India" if is_india else "the stand-in", faces, {"Table 4": 4, "Table 5": 9}))

    for data, faces, sizes in parts:
        images = faces.scaled(_working_shape(faces.usual_shape))
        found.notices += [*faces.notices, *_limit_notices(data, faces, images)]
        for name, k in sizes.items():
            splits = faces.splitter.random(k, repeats, seed)
            caption = f"{k} training images on {data}, at {images.shape[1]}×{images.shape[2]}"
            found.tables.append(_table(name, caption, images, faces.labels, splits, jobs))
        found.claims += _claims(data, *found.tables[-2:])
    found.figures = [
        replace(table, name=FIGURES[table.name], series=table.series[: len(COMPARED)])
        for table in found.tables
        if table.name in FIGURES
    ]
    return found


def _is_india(faces: FaceSet) -> bool:
    """Whether the folders are the Indian Face Database's: by sex, or numbered through."""
    names = set(faces.names)
    is_numbered = names == {str(number + 1) for number in range(INDIAN_PEOPLE)}
    return is_numbered or all(name.lower().startswith(("males/", "females/")) for name in names)


def _working_shape(shape: tuple[int, int]) -> tuple[int, int]:
    scale = min(1, LONGEST_SIDE / max(shape))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def _limit_notices(data: str, faces: FaceSet, images: Pixels) -> Iterator[str]:
    _, height, width = images.shape
    if scaled := sum(picture.shape != (height, width) for picture in faces.pictures):
        yield f"On {data}, {scaled} pictures are scaled to {height}×{width}."
    limits = {"LDA": len(set(faces.names)) - 1, "a 2-D method": width}
    for method, limit in limits.items():
        if limit < DIMENSIONS[-1]:
            yield f"On {data}, {method} has at most {limit} axes; larger dimensions use them all."


def _table(
    name: str, caption: str, images: Pixels, labels: Integers, splits: list[Split], jobs: Jobs
) -> Exhibit:
    parts = jobs.run(_run_split, [(images, labels, split) for split in splits])
    columns = [Outcomes.of(labels, splits, [each[r] for each in parts]) for r in DIMENSIONS]
    series = [Series.of(label, [each.accuracy(label) for each in columns]) for label in COMPARED]
    gain = Series.of(GAIN, [each.gain(WEIGHTED, PLAIN) for each in columns], is_difference=True)
    return Exhibit(name, caption, "Projection axes", DIMENSIONS, [*series, gain])


def _run_split(images: Pixels, labels: Integers, split: Split) -> dict[int, dict[str, np.ndarray]]:
    """One fit of each method serves every dimension, as its axes come in order."""
    pixels = images.astype(float)
    is_right: dict[int, dict[str, np.ndarray]] = {r: {} for r in DIMENSIONS}
    for label, method in COMPARED.items():
        most = None if label == LDA else min(DIMENSIONS[-1], images.shape[2])
        projection = METHODS[method](pixels[split.train], labels[split.train], n_components=most)
        features = projection.transform(pixels).reshape(len(pixels), -1, projection.n_components)
        for r in DIMENSIONS:
            is_right[r][label] = hits(features[..., :r].reshape(len(pixels), -1), labels, split)
    return is_right


def _claims(data: str, few: Exhibit, many: Exhibit) -> Iterator[Claim]:
    """From the tables with few and with many training images."""
    gain = few[GAIN]
    low, high = (bounds[0] for bounds in (gain.low, gain.high) if bounds)
    yield Claim(
        f"On {data}, weighting helps with one axis and few training images (by up to 2 points).",
        low > 0,
        f"The paired gain in {few.name} is {gain.values[0]:+z.2f} points, "
        f"with a 95% interval from {low:+z.2f} to {high:+z.2f}.",
    )
    others = gain.values[1:] + many[GAIN].values[1:]
    yield Claim(
        f"On {data}, weighting changes little with more axes.",
        max(map(abs, others)) < 1,
        f"From 5 axes up the gain is {span(others, '+z.2f')} points; under 1 counts as little.",
    )
    leads = [max(table[PLAIN].values) - max(table[LDA].values) for table in (few, many)]
    at_one = [table[PLAIN].values[0] - table[LDA].values[0] for table in (few, many)]
    yield Claim(
        f"On {data}, 2D-LDA is about {CLAIMED_LEAD} points better than LDA.",
        max(leads) >= CLAIMED_LEAD - LEAD_TOLERANCE,
        f"With each at its best dimension the lead is {span(leads)} points. With one axis it is "
        f"{span(at_one)}, but that gives LDA one number and 2D-LDA one for each row of pixels.",
    )
