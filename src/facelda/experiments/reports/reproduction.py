"""The page of `facelda reproduce`, and its plots as files."""

from os import PathLike
from pathlib import Path

from facelda.experiments.papers.findings import Exhibit, Reproduction
from facelda.experiments.reports.charts import Chart, Line
from facelda.experiments.reports.page import prepare, write_page

MOST_TICKS = 12


def write_report(found: Reproduction, path: str | PathLike[str]) -> None:
    write_page(path, "reproduction.html", found=found, charts=charts(found))


def write_plots(found: Reproduction, folder: str | PathLike[str]) -> None:
    """Save each chart under a name such as lee2014-figure-3.svg."""
    for name, _, chart in charts(found):
        stem = f"{found.paper} {name}".lower().replace(" ", "-")
        prepare(Path(folder, f"{stem}.svg")).write_bytes(chart.svg())


def charts(found: Reproduction) -> list[tuple[str, str, Chart]]:
    """Name, caption and chart: of each table with printed rows, each figure and each gain."""
    drawn = []
    for table in found.tables:
        if any(series.is_published for series in table.series):
            drawn.append((table.name, table.caption, _accuracy(table)))
    drawn += [(figure.name, figure.caption, _accuracy(figure)) for figure in found.figures]
    for table in found.tables:
        for gain in table.series:
            if gain.is_difference and gain.low and gain.high:
                label = f"{gain.label}, with its 95% interval"
                lines = [
                    Line(label, table.x, gain.values, 0, band=(gain.low, gain.high)),
                    Line("No gain", table.x, [0] * len(table.x), 6, is_dashed=True),
                ]
                chart = Chart(lines, table.x_label, "Points", ticks=table.x)
                drawn.append((f"{table.name} gain", table.caption, chart))
    return drawn


def _accuracy(exhibit: Exhibit) -> Chart:
    lines, colour = [], 0
    for series in exhibit.series:
        lines.append(Line(series.label, exhibit.x, series.values, colour, series.is_published))
        colour += not series.is_published  # a printed row shares the colour of ours below it
    ticks = exhibit.x if len(exhibit.x) <= MOST_TICKS else ()
    return Chart(lines, exhibit.x_label, "Accuracy, %", ticks=ticks, mark=exhibit.mark)
