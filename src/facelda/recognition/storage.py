"""Keep a model in its file so that no crash, and no other writer, can lose what it holds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from facelda.errors import ModelFileError
from facelda.recognition import model_file
from facelda.recognition.gallery import Gallery

Stamp = tuple[int, int, int]


@dataclass(frozen=True)
class Copy:
    """What a file held when it was last read or written."""

    path: Path
    stamp: Stamp | None
    keys: frozenset[tuple[str, str]]
    false_accept_rate: float

    def is_outdated(self) -> bool:
        return stamp(self.path) not in (None, self.stamp)

    def merged_with(self, mine: Gallery) -> tuple[Gallery, "Copy"]:
        """The file's gallery now, with the photos added to and removed from `mine` since."""
        theirs, copy = load(self.path)
        added = [photo for photo in mine.photos if photo.key not in self.keys]
        removed = self.keys - mine.keys
        if not added and not removed:
            return theirs, copy
        if theirs.settings != mine.settings:
            raise ModelFileError(
                f"{self.path} was trained anew with other settings. Load it, and try again."
            )
        photos = {p.key: p for p in (*added, *theirs.photos) if p.key not in removed}
        return Gallery.fit(photos.values(), theirs.settings), copy


def load(path: Path) -> tuple[Gallery, Copy]:
    before = stamp(path)  # taken first: a later change must not pass for this state
    gallery, false_accept_rate = model_file.read(path)
    return gallery, Copy(path.resolve(), before, gallery.keys, false_accept_rate)


def save(path: Path, gallery: Gallery, false_accept_rate: float) -> Copy:
    """The caller holds the lock."""
    _replace(path, model_file.encode(gallery, false_accept_rate))
    return Copy(path, stamp(path), gallery.keys, false_accept_rate)


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise ModelFileError(f"A model is named by a path, not by {path!r:.60}.")
    return Path(path)


def stamp(path: Path) -> Stamp | None:
    """Changes whenever the file is replaced; None if there is none."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def check_destination(path: Path, overwrite: bool) -> None:
    if stamp(path) is None:
        return
    if not path.is_file():
        raise ModelFileError(f"{path} is not a file. Give the model a file name.")
    if not overwrite:
        raise ModelFileError(
            f"{path} already exists. Add to it with `facelda enroll`, or replace it with --force."
        )


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for other writers of this model. The system frees the lock of one that is killed."""
    from filelock import FileLock  # slow to import, and readers need no lock

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(_beside(path, "lock"), mode=0o600):
            yield
    except OSError as error:
        raise ModelFileError(
            f"Cannot write {path}: {error.strerror or error}. Any model there is unchanged."
        ) from error


def _replace(path: Path, data: bytes) -> None:
    # One fixed name, so that a later write clears away the faces that a killed one left.
    partial = _beside(path, "partial")
    partial.unlink(missing_ok=True)
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    with suppress(OSError):  # not every system can sync a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _beside(path: Path, suffix: str) -> Path:
    stem = os.fsdecode(os.fsencode(path.name)[:240])  # a name may have 255 bytes at most
    return path.with_name(f".{stem}.{suffix}")
