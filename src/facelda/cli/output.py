"""Results go to standard output and all else to standard error. Users' text stays text."""

import csv
import io
import json
import os
import stat
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TextIO

from facelda.cli.progress import wipe_bar
from facelda.errors import Skipped
from facelda.io.names import CSV_ENCODING, printable, spreadsheet_safe


def use_utf8() -> None:
    """On Windows a file or pipe would get the ANSI code page, which lacks most scripts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def say(line: str = "") -> None:
    wipe_bar()
    print(printable(line))


def notice(line: str) -> None:
    wipe_bar()
    print(printable(line), file=sys.stderr)


def notice_skipped(skipped: Skipped) -> None:
    notice(skipped.notice)


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned columns that are never wrapped or cut, so that each row can be searched."""
    lines = [["" if v is None else printable(str(v)) for v in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (
            cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)
        )
        print("  ".join(cells).rstrip())


def _width(text: str) -> int:
    """In a terminal's columns: two for a Chinese character, and none for an accent."""
    return sum(
        2 if unicodedata.east_asian_width(each) in "WF" else 1
        for each in unicodedata.normalize("NFC", text)
        if unicodedata.category(each) not in ("Mn", "Me", "Cf")
    )


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A file, unlike a pipe, is likely to be opened in a spreadsheet."""
    if (
        (out := sys.__stdout__)
        and out is sys.stdout
        and stat.S_ISREG(os.fstat(out.fileno()).st_mode)
    ):
        out.reconfigure(encoding=CSV_ENCODING)
    write_csv(sys.stdout, header, rows)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    for row in rows:
        writer.writerow(spreadsheet_safe(printable(v)) if isinstance(v, str) else v for v in row)


def print_records(records: list[dict[str, object]]) -> None:
    print_csv(list(records[0]), [list(record.values()) for record in records])


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))
