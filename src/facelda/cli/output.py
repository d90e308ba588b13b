"""Results go to standard output and all else to standard error. Users' text stays text."""

import csv
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from facelda.errors import Skipped
from facelda.io.names import printable, spreadsheet_safe


def say(line: str = "") -> None:
    print(printable(line))


def notice(line: str) -> None:
    print(printable(line), file=sys.stderr)


def notice_skipped(skipped: Skipped) -> None:
    notice(f"Skipped {skipped.path}: {skipped.reason}.")


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never wrapped or cut, so that each row can be searched."""
    from rich.cells import cell_len

    lines = [["" if v is None else printable(str(v)) for v in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print("  ".join(cells).rstrip())


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(spreadsheet_safe(printable(v)) if isinstance(v, str) else v for v in row)


def print_records(records: list[dict[str, object]]) -> None:
    print_csv(list(records[0]), [list(record.values()) for record in records])


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the work done and its total. Only a terminal sees a bar."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
