"""What a reproduction found: tables, figures and verdicts. Accuracies are in percent."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from facelda.experiments.intervals import Estimate
from facelda.experiments.tables import Table


@dataclass(frozen=True)
class Series:
    """A row of a table, or a line of a figure. Ours have 95% intervals from `low` to `high`."""

    label: str
    values: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
    is_published: bool = False
    is_difference: bool = False

    @classmethod
    def of(cls, label: str, estimates: Sequence[Estimate], *, is_difference: bool = False) -> Self:
        columns = zip(*(vars(estimate).values() for estimate in estimates), strict=True)
        values, low, high = ([round(100 * x, 4) for x in column] for column in columns)
        return cls(label, values, low, high, is_difference=is_difference)

    def rows(self) -> list[list[str]]:
        if not (self.is_difference and self.low and self.high):
            return [[self.label, *(f"{value:.2f}" for value in self.values)]]
        parts = {
            self.label: self.values,
            "95% interval, low": self.low,
            "95% interval, high": self.high,
        }
        return [[label, *(f"{value:+z.2f}" for value in part)] for label, part in parts.items()]


@dataclass(frozen=True)
class Exhibit:
    """A table or figure, named as in the paper. `mark` is an x worth pointing at, with a label."""

    name: str
    caption: str
    x_label: str
    x: list[int]
    series: list[Series]
    mark: tuple[str, int] | None = None

    def __getitem__(self, label: str) -> Series:
        return {series.label: series for series in self.series}[label]

    def table(self) -> Table:
        rows = [row for series in self.series for row in series.rows()]
        quoted = [series.label for series in self.series if series.is_published]
        return Table([self.x_label, *map(str, self.x)], rows, quoted)


@dataclass(frozen=True)
class Claim:
    statement: str
    holds: bool
    evidence: str

    @property
    def verdict(self) -> str:
        return "Holds" if self.holds else "Not confirmed"


@dataclass
class Reproduction:
    """`notices` say what was left out or replaced."""

    paper: str
    title: str
    repeats: int
    seed: int
    tables: list[Exhibit] = field(default_factory=list)
    figures: list[Exhibit] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def records(self) -> list[dict[str, object]]:
        """A flat record for each number."""
        return [
            {
                "exhibit": exhibit.name,
                "series": series.label,
                "x_label": exhibit.x_label,
                "x": x,
                "percent": series.values[i],
                "low": series.low and series.low[i],
                "high": series.high and series.high[i],
            }
            for exhibit in self.tables + self.figures
            for series in exhibit.series
            for i, x in enumerate(exhibit.x)
        ]


def span(values: Sequence[float], form: str = "+z.1f") -> str:
    """The least and the greatest, in words."""
    return " to ".join(dict.fromkeys(format(value, form) for value in (min(values), max(values))))
