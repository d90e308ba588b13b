"""The CSV file that keeps visits."""

import csv
import os
from pathlib import Path

from facelda.errors import VideoError
from facelda.io.names import printable, spreadsheet_safe
from facelda.video.source import Video
from facelda.video.visits import Visit

COLUMNS = ("name", "first_seen", "last_seen", "score", "status", "source")
WITH_SNAPSHOT = (*COLUMNS, "snapshot")


class VisitLog:
    """Adds to an earlier log, and refuses any other file. Only its owner can read a new one."""

    def __init__(self, path: Path, video: Video, has_snapshots: bool = False) -> None:
        self._path, self._video = path, video
        self._columns = WITH_SNAPSHOT if has_snapshots else COLUMNS
        self.add([])

    def add(self, visits: list[Visit]) -> None:
        """The file is opened each time, so it can be moved away while a camera runs."""
        path = self._path
        try:
            columns = self._columns_in_file()
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "a", encoding="utf-8", newline="", opener=private) as file:
                writer = csv.writer(file, lineterminator="\n")
                if not file.tell():
                    writer.writerow(columns)
                elif not _ends_a_line(path):
                    file.write("\n")
                writer.writerows(self._row(visit)[: len(columns)] for visit in visits)
        except OSError as error:
            raise VideoError(f"Cannot write {path}: {error.strerror}. Check the disk.") from error

    def _columns_in_file(self) -> tuple[str, ...]:
        path, columns = self._path, None
        if not path.exists():
            return self._columns
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                title = file.readline(200)
            columns = tuple(title.replace('"', "").strip().split(",")) if title else self._columns
        if columns is None or columns not in (COLUMNS, WITH_SNAPSHOT):
            raise VideoError(f"{path} exists and is not a log of visits. Give a new name.")
        if len(columns) < len(self._columns):
            raise VideoError(f"{path} was begun with no column for snapshots. Give a new name.")
        return columns

    def _row(self, visit: Visit) -> list[str]:
        name, source, snapshot = (
            spreadsheet_safe(printable(text or ""))
            for text in (visit.name, self._video.name, visit.snapshot)
        )
        times = visit.times(self._video.is_live)
        return [name, *times, f"{visit.score:.2f}", visit.status, source, snapshot]


def private(name: str, flags: int) -> int:
    """An opener for a file that only its owner can read."""
    return os.open(name, flags, 0o600)


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
