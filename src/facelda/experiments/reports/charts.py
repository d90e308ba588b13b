"""Line charts as SVG, in one style whatever the user has set in Matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Literal

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from facelda.experiments.reports.page import data_uri

# Okabe and Ito's colours, which colour-blind readers can tell apart, and two more.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"),
    *("#56b4e9", "#222222", "#7b52ab", "#8c8c8c"),
)
MOST_MARKERS = 12
STYLE = {
    "text.parse_math": False,  # a $ is a $
    "svg.fonttype": "none",  # the reader's fonts draw the text, in any script
    "svg.hashsalt": "facelda",  # the same figures give the same file
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8c8c8c",
    "axes.grid": True,
    "grid.color": "#ebebeb",
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Line:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    colour: int
    is_dashed: bool = False
    band: tuple[Sequence[float], Sequence[float]] | None = None


@dataclass(frozen=True)
class Chart:
    """`mark` is a labelled upright line; `ticks` are the x values to label."""

    lines: Sequence[Line]
    x_label: str
    y_label: str
    x_scale: Literal["linear", "log"] = "linear"
    ticks: Sequence[float] = ()
    mark: tuple[str, float] | None = None

    def svg(self) -> bytes:
        with matplotlib.style.context(["default", STYLE]):
            buffer = BytesIO()
            self._figure().savefig(buffer, format="svg", metadata={"Date": None, "Creator": None})
        return buffer.getvalue()

    def uri(self) -> str:
        return data_uri("image/svg+xml", self.svg())

    def _figure(self) -> Figure:
        legend_rows = (len(self.lines) + 1) // 2
        figure = Figure((5.8, 3.2 + 0.18 * legend_rows), layout="constrained")
        axes = figure.add_subplot(xlabel=self.x_label, ylabel=self.y_label, xscale=self.x_scale)
        for line in self.lines:
            colour = COLOURS[line.colour % len(COLOURS)]
            axes.plot(
                line.x,
                line.y,
                "--" if line.is_dashed else "-",
                marker="o" if len(line.x) <= MOST_MARKERS and not line.is_dashed else "",
                markersize=3.5,
                linewidth=1.1 if line.is_dashed else 1.6,
                color=colour,
                label=line.label,
            )
            if line.band:
                axes.fill_between(line.x, *line.band, color=colour, alpha=0.12, linewidth=0)
        if self.mark:
            label, x = self.mark
            axes.axvline(x, color="#555555", linewidth=1, linestyle=":", label=label)
        if self.ticks:
            axes.set_xticks(self.ticks)
        elif self.x_scale == "linear":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
        figure.legend(loc="outside lower center", ncols=2, fontsize=8)
        return figure
