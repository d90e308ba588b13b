"""The CSV file that keeps visits."""

import csv
import io
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from facelda.errors import VideoError
from facelda.io.files import private_file
from facelda.io.names import CSV_ENCODING, printable, spreadsheet_safe
from facelda.io.sharing import retry_if_locked
from facelda.video.source import Video
from facelda.video.visits import Visit

COLUMNS = ("name", "first_seen", "last_seen", "score", "status", "source")
WITH_SNAPSHOT = (*COLUMNS, "snapshot")

logger = logging.getLogger(__name__)


class VisitLog:
    """Adds to an earlier log, and refuses any other file. Only its owner can read a new one."""

    def __init__(self, path: Path, video: Video, has_snapshots: bool = False) -> None:
        self._path, self._video = path, video
        self._columns = WITH_SNAPSHOT if has_snapshots else COLUMNS
        self._waiting: list[Visit] = []
        with self._explained():
            self._write()

    def add(self, visits: list[Visit]) -> None:
        """On Windows a spreadsheet locks the file that it shows, and the rows then wait."""
        is_locked = bool(self._waiting)
        self._waiting += visits
        with self._explained():
            try:
                self._write()
            except PermissionError:
                if not is_locked:
                    name = printable(str(self._path))
                    logger.warning("%s is locked. Its rows wait until it is free.", name)

    def close(self) -> None:
        if self._waiting:
            with self._explained():
                retry_if_locked(self._write)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            message = f"Cannot write {self._path}: {error.strerror}. Check the file and its disk."
            raise VideoError(message) from error

    def _write(self) -> None:
        """The file is opened each time, so it can be moved away while a camera runs."""
        path, columns = self._path, self._columns_in_file()
        path.parent.mkdir(parents=True, exist_ok=True)
        with io.TextIOWrapper(private_file(path, "ab"), CSV_ENCODING, newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            if not file.tell():
                writer.writerow(columns)
            elif not _ends_a_line(path):
                file.write("\n")
            visits, self._waiting = self._waiting, []
            writer.writerows(self._row(visit)[: len(columns)] for visit in visits)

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


def _ends_a_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"
