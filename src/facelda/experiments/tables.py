"""Results as rows of text, the same in the terminal and in reports."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from facelda.experiments.intervals import Estimate
from facelda.experiments.results import Result, Results


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    quoted: Collection[str] = ()  # the first cells of rows that we did not measure


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def signed(difference: Estimate) -> str:
    mean, low, high = (f"{100 * value:+z.1f}" for value in vars(difference).values())
    return f"{mean} ({low} to {high})"


def heading(evaluation: Results, k: int | None) -> str:
    count = len(evaluation.splits[k])
    if k is None:
        return f"Leave-one-out, {count} splits"
    photos = "photo" if k == 1 else f"{k} photos"
    if evaluation.protocol == "first":
        return f"Learning each person's first {photos}"
    return f"Learning {k} per person, {count} random split{'s' * (count > 1)}"


def results_at(evaluation: Results, k: int | None) -> list[Result]:
    return [result for result in evaluation.results if result.train_per_person == k]


def summary(results: Sequence[Result]) -> Table:
    """The methods at one training size, each compared with the first."""
    first = results[0].method
    header = ["method", "accuracy %", "95% interval", f"against {first}", "EER %", "open-set %"]
    rows = [
        [
            result.method,
            percent(result.accuracy.mean),
            f"{percent(result.accuracy.low)} to {percent(result.accuracy.high)}",
            "-" if result.method == first else signed(result.differences[first]),
            percent(result.equal_error_rate),
            percent(result.open_set_rate),
            percent(result.recognizer_open_set_rate),
            f"{1000 * result.fit_seconds:.0f}",
            f"{1000 * result.match_seconds:.2f}",
        ]
        for result in results
    ]
    return Table([*header, "by model's score %", "fit ms", "match ms"], rows)


def differences(results: Sequence[Result]) -> Table:
    """Each row's accuracy less each column's."""
    names = [result.method for result in results]
    rows = [
        [r.method, *(signed(r.differences[n]) if n != r.method else "-" for n in names[:-1])]
        for r in results[1:]
    ]
    return Table(["method", *names[:-1]], rows)


def records(evaluation: Results) -> list[dict[str, object]]:
    """A flat record for each result, with rates as shares of 1."""
    first = evaluation.results[0].method
    return [
        {
            "method": result.method,
            "train_per_person": result.train_per_person,
            "splits": len(result.split_accuracies),
            **_columns("accuracy", result.accuracy),
            "baseline": first,
            **_columns("difference", result.differences.get(first, Estimate(0, 0, 0))),
            "rank_5": result.rank_curve[:5][-1],
            "equal_error_rate": result.equal_error_rate,
            "false_accept_rate": evaluation.false_accept_rate,
            "open_set_rate": result.open_set_rate,
            "recognizer_open_set_rate": result.recognizer_open_set_rate,
            "fit_seconds": result.fit_seconds,
            "match_seconds": result.match_seconds,
        }
        for result in evaluation.results
    ]


def _columns(name: str, estimate: Estimate) -> dict[str, float]:
    return {name: estimate.mean, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
