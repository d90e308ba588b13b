"""Read a CSV list of photos and names, as spreadsheets and OpenCV's tutorials write them."""

import csv
import os
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from facelda.errors import SourceError
from facelda.io.images.formats import PHOTO_SUFFIXES

_DELIMITERS = "\t;|,"  # the comma last, since it also turns up inside names
_SAMPLE_ROWS = 200
# Where a list has several of these columns, an earlier group wins.
_NAME_HEADINGS = (
    {"name", "names", "fullname", "person", "personname", "who"},
    {"label", "subject", "identity", "class"},
    {"personid", "subjectid"},
)
_PATH_HEADINGS = re.compile(r"(?:(?:image|img|photo|picture|file)(?:name|path|file)?|path)+s?")
# What spreadsheets, pandas and databases write for a missing value. Nan and NA are names.
_NO_VALUE = re.compile(r"#?N/A|n/a|#[A-Z/0]+[!?]|NaN|<NA>|NULL")
_NAME_PART_HEADINGS = {"firstname", "givenname", "lastname", "familyname", "surname"}


@dataclass(frozen=True)
class Entry:
    """A row below the headings. `path` is None where no such file exists."""

    line: int
    written_path: str
    path: Path | None
    name: str


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def headings(self) -> list[str]:
        return [re.sub(r"[\W_]", "", cell.casefold()) for cell in self.cells]


def read_photo_list(file: Path) -> list[Entry]:
    """The entries of a list. The path column is the one whose cells name files that exist."""
    rows = _read_rows(file)
    finder = _FileFinder(file.parent)
    path_column, first_photo = _find_path_column(file, rows, finder)
    header = _find_header(rows[:first_photo], path_column)
    if header:
        body = [row for row in rows if row.line > header.line and row.headings != header.headings]
    else:
        body = [row for row in rows[:first_photo] if _looks_like_a_path(row[path_column])]
        body += rows[first_photo:]
    photo_rows = [row for row in body if _looks_like_a_path(row[path_column])] or body
    name_column = _find_name_column(file, header, photo_rows, path_column)
    entries = []
    for row in body:
        written, name = row[path_column], row[name_column]
        path = finder.find(written)
        is_remark = written and not path and not _looks_like_a_path(written)  # such as "Total,12"
        if is_remark or _NO_VALUE.fullmatch(name):
            name = ""
        entries.append(Entry(row.line, written, path, name))
    return entries


def _read_rows(file: Path) -> list[_Row]:
    try:
        with file.open(encoding="utf-8-sig", newline="") as text:
            lines = list(text)
    except UnicodeDecodeError:
        raise SourceError(
            f"{file} is not UTF-8 text. Give a folder of photos, or save the list as 'CSV UTF-8'."
        ) from None
    except OSError as error:
        raise SourceError(f"Cannot open {file}: {error.strerror}.") from error
    # Strict, or an unclosed quote would swallow the rows below it.
    reader = csv.reader(
        lines, delimiter=_delimiter(file, lines), skipinitialspace=True, strict=True
    )
    rows = []
    line = 1
    try:
        for cells in reader:
            rows.append(_Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise SourceError(f"{file}, line {line}: {error}. Check its quotes.") from error
    return [row for row in rows if any(row.cells)]


def _delimiter(file: Path, lines: list[str]) -> str:
    # Each line has a vote, as a title or a short row defeats sniffing them together.
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    votes: Counter[str] = Counter()
    for line in [line for line in lines if line.strip()][:_SAMPLE_ROWS]:
        with suppress(csv.Error):
            votes[sniffer.sniff(line[:500], _DELIMITERS).delimiter] += 1
    if not votes:
        raise SourceError(
            f"{file} is not a list of photos. "
            "Each row needs a path and a name, parted by a comma, a semicolon or a tab."
        )
    return votes.most_common(1)[0][0]


def _find_path_column(file: Path, rows: list[_Row], finder: "_FileFinder") -> tuple[int, int]:
    """The column of paths, and the index of the first row whose file exists."""
    first = next((i for i, row in enumerate(rows) if any(map(finder.find, row.cells))), None)
    if first is None:
        paths = (cell for row in rows for cell in row.cells if _looks_like_a_path(cell))
        example = next((f", such as '{cell[:200]}'" for cell in paths), "")
        raise SourceError(
            f"{file} names no photo that exists{example}. "
            f"Paths are taken from the list's own folder, {file.absolute().parent}."
        )
    found: dict[int, dict[int, Path]] = {}
    for index, row in enumerate(rows[first : first + _SAMPLE_ROWS], first):
        for column, cell in enumerate(row.cells):
            if path := finder.find(cell):
                found.setdefault(column, {})[index] = path
    best, *others = sorted(found, key=lambda column: -len(found[column]))
    for other in others:
        if 2 * len(found[other]) > len(found[best]) and found[other] != found[best]:
            raise SourceError(
                f"In {file}, columns {best + 1} and {other + 1} both name files. Keep one of them."
            )
    return best, min(found[best])


def _find_header(rows_above_photos: list[_Row], path_column: int) -> _Row | None:
    for row in reversed(rows_above_photos):
        known = (
            _PATH_HEADINGS.fullmatch(heading) or any(heading in group for group in _NAME_HEADINGS)
            for heading in row.headings
        )
        if row[path_column] and not _looks_like_a_path(row[path_column]) and any(known):
            return row
    return None


def _find_name_column(file: Path, header: _Row | None, rows: list[_Row], path_column: int) -> int:
    filled = {column for row in rows for column, cell in enumerate(row.cells) if cell}
    candidates = filled - {path_column}
    if not candidates:
        raise SourceError(f"{file} has paths but no names. Add a column headed 'name'.")
    if header:
        _check_widths(file, header, rows)
        headings = dict(enumerate(header.headings))
        if len(candidates) > 1 and _NAME_PART_HEADINGS & set(headings.values()):
            candidates = {c for c in candidates if headings.get(c) in ("fullname", "person")}
        for group in _NAME_HEADINGS:
            if headed := {c for c, text in headings.items() if text in group and c != path_column}:
                candidates &= headed
                break
    if len(candidates) != 1:
        widest = max(rows, key=lambda row: sum(map(bool, row.cells)))
        raise SourceError(
            f"In {file} it is unclear which column holds the names (see line {widest.line}). "
            "Keep each whole name in one column, and head only that one 'name'."
        )
    return candidates.pop()


def _check_widths(file: Path, header: _Row, rows: list[_Row]) -> None:
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise SourceError(
                f"{file}, line {row.line}, has more cells than there are headings. "
                'Put quotes around a name such as "Lovelace, Ada".'
            )


def _looks_like_a_path(cell: str) -> bool:
    return Path(cell).suffix.lower() in PHOTO_SUFFIXES or bool(
        re.fullmatch(r"\S*[^\W\d]\w*[./\\]\w\S*", cell[:300])
    )


class _FileFinder:
    """Finds files under the spellings of other systems: backslashes, any case, either accent."""

    def __init__(self, base: Path) -> None:
        self._base = base
        self._folders: dict[Path, dict[str, list[str]]] = {}

    def find(self, written: str) -> Path | None:
        if _is_file(exact := self._base / written):
            return exact
        path = self._base
        for part in Path(written.replace("\\", "/")).parts:
            spellings = self._spellings(path).get(_fold(part), [])
            if not spellings and part not in ("..", Path(part).anchor):
                return None
            same = [each for each in spellings if _compose(each) == _compose(part)] or spellings
            path /= same[0] if len(same) == 1 else part
        return path if _is_file(path) else None

    def _spellings(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._folders:
            spellings = self._folders[folder] = {}
            with suppress(OSError):
                for child in folder.iterdir():
                    spellings.setdefault(_fold(child.name), []).append(child.name)
        return self._folders[folder]


def _compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _fold(text: str) -> str:
    return _compose(text).casefold()


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (pathlib's raises on a cell too long for a path)
