"""Write a model file so that no crash, and no other writer, can lose what it holds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from facelda.errors import ModelFileError

Stamp = tuple[int, int, int]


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


def write(path: Path, data: bytes) -> None:
    """Replace the file in one step. The caller holds the lock."""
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
    return path.with_name(f".{path.name}.{suffix}")
