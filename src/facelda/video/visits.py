"""Visits, and the CSV file that keeps them."""

import csv
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from facelda.errors import VideoError
from facelda.io.names import printable, spreadsheet_safe
from facelda.video.frames import Video

COLUMNS = ("name", "first_seen", "last_seen", "score", "status", "source")


@dataclass(frozen=True)
class Visit:
    """One person's stay in view.

    Attributes:
        name: the person, or None for a stranger.
        first_seen, last_seen: seconds into the video; for a camera, Unix times.
        score: the best that the pooled frames reached, on the scale of `Match.score`.
    """

    name: str | None
    first_seen: float
    last_seen: float
    score: float

    @property
    def status(self) -> str:
        """Kept apart from the name, so that no name can pass for it."""
        return "stranger" if self.name is None else "known"

    def times(self, is_live: bool) -> list[str]:
        """First and last sight, as local times with their offset or as seconds."""
        return [
            datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")
            if is_live
            else f"{time:.2f}"
            for time in (self.first_seen, self.last_seen)
        ]


class VisitLog:
    """Adds to an earlier log, and refuses any other file. Only its owner can read a new one."""

    def __init__(self, path: Path, video: Video) -> None:
        self._path, self._video = path, video
        self.add([])

    def add(self, visits: list[Visit]) -> None:
        """The file is opened each time, so it can be moved away while a camera runs."""
        path = self._path
        try:
            if path.exists() and not _is_log(path):
                raise VideoError(f"{path} exists and is not a log of visits. Give a new name.")
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "a", encoding="utf-8", newline="", opener=_private) as file:
                writer = csv.writer(file, lineterminator="\n")
                if not file.tell():
                    writer.writerow(COLUMNS)
                elif not _ends_a_line(path):
                    file.write("\n")
                writer.writerows(map(self._row, visits))
        except OSError as error:
            raise VideoError(f"Cannot write {path}: {error.strerror}. Check the disk.") from error

    def _row(self, visit: Visit) -> list[str]:
        name, source = _cell(visit.name or ""), _cell(self._video.name)
        return [name, *visit.times(self._video.is_live), f"{visit.score:.2f}", visit.status, source]


def _cell(text: str) -> str:
    return spreadsheet_safe(printable(text))


def _private(name: str, flags: int) -> int:
    return os.open(name, flags, 0o600)


def _is_log(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        title = file.readline(200)
    return not title or title.replace('"', "").strip() == ",".join(COLUMNS)


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
