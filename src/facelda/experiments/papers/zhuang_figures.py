"""Figures 1 to 4 of Zhuang, Zhang and Li: accuracy against e, for both scatter matrices."""

from collections.abc import Iterator

import numpy as np

from facelda.experiments.jobs import Jobs
from facelda.experiments.papers.faces import FaceSet
from facelda.experiments.papers.findings import Claim, Exhibit, Series
from facelda.experiments.papers.outcomes import hits
from facelda.experiments.papers.zhuang_tables import OPTIMIZED, literal_path
from facelda.experiments.splits import Split
from facelda.faces.geometry import Pixels
from facelda.subspace.arrays import Integers

SHAPE = (24, 24)
FEW, MANY = 2, 8
SCATTERS = {"within": "Sw", "total": "St"}


def figures(orl: FaceSet, jobs: Jobs) -> list[Exhibit]:
    images = orl.scaled(SHAPE, _central_square)
    cases = [(k, scatter) for k in (FEW, MANY) for scatter in SCATTERS]
    tasks = [(images, orl.labels, orl.splitter.first(k), scatter) for k, scatter in cases]
    return [
        Exhibit(
            f"Figure {number}",
            f"ORL at 24×24, first {k} images, eigenvectors of {SCATTERS[scatter]}",
            "Eigenvectors kept, e",
            list(range(1, len(curve) + 1)),
            [Series(OPTIMIZED, curve)],
            ("rank of Sw", within_rank),
        )
        for number, ((k, scatter), (curve, within_rank)) in enumerate(
            zip(cases, jobs.run(_curve, tasks), strict=True), 1
        )
    ]


def _central_square(picture: Pixels) -> Pixels:
    """The paper crops, but does not say how."""
    side = min(picture.shape)
    top, left = ((length - side) // 2 for length in picture.shape)
    return picture[top : top + side, left : left + side]


def _curve(images: Pixels, labels: Integers, split: Split, scatter: str) -> tuple[list[float], int]:
    path, pixels = literal_path(images, labels, split, scatter), images.astype(float)
    features = (path.projection(e).transform(pixels) for e in range(1, path.rank + 1))
    curve = [round(100 * float(hits(f, labels, split).mean()), 4) for f in features]
    return curve, path.within_rank


def claims(exhibits: list[Exhibit]) -> Iterator[Claim]:
    few_within, few_total, many_within, many_total = (each[OPTIMIZED].values for each in exhibits)
    pairs = [
        *zip(few_within, few_total, strict=False),
        *zip(many_within, many_total, strict=False),
    ]
    gaps = [abs(within - total) for within, total in pairs]
    yield Claim(
        "Sw and St give the same accuracy for every e up to the rank of Sw.",
        not any(gaps),
        f"They are equal at {gaps.count(0)} of {len(gaps)} values of e; "
        f"the largest gap is {max(gaps):.2f} points.",
    )
    yield Claim(
        f"With {FEW} training images, the eigenvectors of St beyond that rank raise the accuracy.",
        max(few_total) > max(few_within),
        f"The best is {max(few_total):.1f}% with them and {max(few_within):.1f}% without.",
    )
    # Stretches, since a single e is at the mercy of one test image.
    rank, extra = len(many_within), max(len(many_total) - len(many_within), 1)
    before, beyond = np.mean(many_within[-extra:]), np.mean(many_total[-extra:])
    yield Claim(
        f"With {MANY} training images, those eigenvectors lower the accuracy.",
        bool(beyond < before),
        f"It averages {before:.1f}% over the {extra} values of e up to {rank}, "
        f"and {beyond:.1f}% beyond.",
    )
    yield Claim(
        f"With {MANY} training images, accuracy rises with e and then falls.",
        max(many_total) > max(many_total[0], many_total[-1]),
        f"It peaks at {max(many_total):.1f}%, first at e = {np.argmax(many_total) + 1}, "
        f"and ends at {many_total[-1]:.1f}%.",
    )
