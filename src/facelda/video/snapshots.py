"""A folder that keeps the best face of each visit, within a cap on its size."""

import logging
import os
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from facelda.errors import VideoError
from facelda.faces.face import HEAD, Face
from facelda.faces.geometry import sample
from facelda.io.files import private_folder, replace_file
from facelda.io.images.jpeg import jpeg
from facelda.io.names import printable

USUAL_MEGABYTES = 100
SIDE = 256  # pixels; a smaller picture would be enrolled as a ready-made crop
BLOCK = 4096  # bytes, in which disks are used

_OURS = re.compile(r"\d{8}-\d{6}-[0-9a-f]{12}\.(jpg|partial)")

logger = logging.getLogger(__name__)


class Snapshots:
    """The oldest make room for new ones. No file of another name is counted or deleted."""

    def __init__(self, folder: Path, megabytes: float) -> None:
        self._folder, self._limit = folder.absolute(), megabytes * 1e6
        self._open: dict[str, Path] = {}
        self._is_failing = False
        try:
            private_folder(folder)
        except OSError as error:
            raise VideoError(f"Cannot make {folder}: {error.strerror}. Give a folder.") from error
        if not os.access(folder, os.W_OK):
            raise VideoError(f"Cannot write in {folder}: access is denied. Give another folder.")

    def save(self, visit: str, face: Face, *, is_last: bool) -> str | None:
        """Write or renew a visit's snapshot, and give its path. A full disk stops no watching."""
        path = self._open.get(visit) or self._folder / f"{datetime.now():%Y%m%d-%H%M%S}-{visit}.jpg"
        self._open[visit] = path
        if is_last:
            del self._open[visit]
        try:
            self._write(path, face)
            self._make_room(path)
            self._is_failing = False
        except OSError as error:
            if not self._is_failing:
                logger.warning("Cannot write %s: %s.", printable(str(path)), error.strerror)
            self._is_failing = True
        return str(path) if os.path.exists(path) else None  # noqa: PTH110 (never raises)

    def _write(self, path: Path, face: Face) -> None:
        """In one step, as a reader may come at any moment."""
        is_ready_made = face.crop is not None
        pixels = face.chip if is_ready_made else sample(face.chip, face.transform @ HEAD, SIDE)
        private_folder(self._folder)
        replace_file(path, jpeg(pixels, 92), path.with_suffix(".partial"))

    def _make_room(self, newest: Path) -> None:
        files = []
        for entry in os.scandir(self._folder):
            if _OURS.fullmatch(entry.name):
                with suppress(FileNotFoundError):  # another `watch` may share the folder
                    status = entry.stat()
                    files.append((status.st_mtime_ns, entry.name, status.st_size))
        used = 0
        for _, name, size in sorted(files, reverse=True):
            used += -(-size // BLOCK) * BLOCK
            if used > self._limit and name != newest.name:
                with suppress(PermissionError):  # open in a viewer; a later visit will try again
                    (self._folder / name).unlink(missing_ok=True)
