"""The page of `facelda evaluate`."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from facelda.experiments import tables
from facelda.experiments.dataset import Dataset
from facelda.experiments.reports.charts import Chart, Line
from facelda.experiments.reports.page import write_page
from facelda.experiments.reports.pictures import basis_images, portrait
from facelda.experiments.results import Result, Results
from facelda.experiments.splits import Split
from facelda.faces.geometry import Pixels
from facelda.recognition.model import Model
from facelda.recognition.settings import DEFAULT_RATE

MOST_MISSES = 12
MOST_CONFUSED = 60  # people in a confusion matrix


@dataclass(frozen=True)
class Confusion:
    """`cells` are (row, column, count, share of the row); a last column may stand for no face."""

    people: list[str]
    cells: list[tuple[int, int, int, float]]
    has_faceless: bool
    omitted: int


def write_report(evaluation: Results, path: str | PathLike[str]) -> None:
    dataset = evaluation.dataset
    faces = {s.name: s.photo for s in reversed(dataset.samples) if s.photo}
    write_page(
        path,
        "evaluation.html",
        evaluation=evaluation,
        dataset=dataset,
        growth=_growth(evaluation) if len(evaluation.splits) > 1 else None,
        sections=[_section(evaluation, k) for k in evaluation.splits],
        portrait=portrait,
        face_of=faces,
        most_misses=MOST_MISSES,
        percent=tables.percent,
    )


def _section(evaluation: Results, k: int | None) -> dict[str, object]:
    results, splits = tables.results_at(evaluation, k), evaluation.splits[k]
    ranks = _lines(results, lambda r: [(n, 100 * y) for n, y in enumerate(r.rank_curve, 1)])
    roc = _lines(results, lambda r: [(100 * x, 100 * y) for x, y in r.roc])
    dataset = evaluation.dataset
    return {
        "heading": tables.heading(evaluation, k),
        "summary": tables.summary(results),
        "differences": tables.differences(results),
        "ranks": Chart(ranks, "Candidates listed", "Right person among them, %"),
        "roc": Chart(roc, "False claims accepted, %", "True claims accepted, %", "log"),
        "methods": [
            (r, _basis(dataset, splits[0], r.method), confusion(dataset, splits, r))
            for r in results
        ],
    }


def _lines(
    results: Sequence[Result], points: Callable[[Result], list[tuple[float, float]]]
) -> list[Line]:
    return [
        Line(result.method, [x for x, _ in points(result)], [y for _, y in points(result)], colour)
        for colour, result in enumerate(results)
    ]


def _growth(evaluation: Results) -> tuple[Chart, tables.Table]:
    sizes = sorted(k for k in evaluation.splits if k)
    lines, rows = [], []
    for colour, method in enumerate(r.method for r in tables.results_at(evaluation, sizes[0])):
        means = [evaluation.result(method, k).accuracy.mean for k in sizes]
        lines.append(Line(method, sizes, [100 * mean for mean in means], colour))
        rows.append([method, *map(tables.percent, means)])
    chart = Chart(lines, "Photos learnt per person", "Accuracy, %", ticks=sizes)
    return chart, tables.Table(["photos per person", *map(str, sizes)], rows)


def _basis(dataset: Dataset, split: Split, method: str) -> list[Pixels]:
    photos = [photo for number in split.train if (photo := dataset.samples[number].photo)]
    settings = replace(dataset.settings, method=method)
    return basis_images(Model(settings, DEFAULT_RATE).fitted(photos))


def confusion(dataset: Dataset, splits: Sequence[Split], result: Result) -> Confusion:
    """Who was taken for whom. Of a crowd, only the people in the commonest mistakes."""
    tested = Counter(dataset.samples[n].name for n in np.concatenate([s.test for s in splits]))
    counts: Counter[tuple[str, str | None]] = Counter({(n, n): c for n, c in tested.items()})
    involved: Counter[str | None] = Counter()
    for miss in result.misses:
        counts.update(
            {(miss.name, miss.taken_for): miss.times, (miss.name, miss.name): -miss.times}
        )
        involved.update({miss.name: miss.times, miss.taken_for: miss.times})
    shown = set(sorted(tested, key=lambda name: -involved[name])[:MOST_CONFUSED])
    people = [name for name in dataset.people if name in shown]
    places = {name: place for place, name in enumerate([*people, None])}
    cells = [
        (places[name], places[other], count, count / tested[name])
        for (name, other), count in counts.items()
        if count and name in places and other in places
    ]
    return Confusion(people, cells, None in involved, len(tested) - len(people))
