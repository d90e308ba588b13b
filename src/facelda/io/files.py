"""Make files and folders from users' text, under names that every system takes, replacing none."""

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO
from urllib.parse import quote

from facelda.io.images.formats import PHOTO_SUFFIXES
from facelda.io.names import printable
from facelda.io.sources.listing import is_litter

MAX_STEM_BYTES = 200

_UNSAFE = re.compile(r'[\\/:*?"<>|]|%(?=[0-9a-fA-F]{2})|[. ]\Z')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?", re.IGNORECASE)


def safe_stem(source: Path) -> str:
    """For a file that is named after a photo."""
    stem = source.stem if source.suffix.lower() in PHOTO_SUFFIXES else source.name
    return _shortened(re.sub(r'[\\/:*?"<>|]', "_", printable(stem)).lstrip(". ")) or "photo"


def folder_name(name: str, *, is_reserved: bool = False) -> str:
    """A person's name, with what a folder's name cannot hold escaped as in a URL."""
    safe = _UNSAFE.sub(lambda match: _escaped(match[0]), name)
    safe = "".join(each if printable(each) == each else quote(each) for each in safe)
    if is_reserved or safe.startswith(".") or is_litter(safe) or _DEVICE.fullmatch(safe):
        safe = _escaped(safe[0]) + safe[1:]
    if _shortened(safe) != safe:
        return f"{_shortened(safe)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return safe


def private_file(path: Path) -> BinaryIO:
    """A new file for its owner alone. Fails on anything of that name, a dangling link included."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def write_new_file(folder: Path, stem: str, suffix: str, content: bytes) -> Path:
    """A name that is taken gets a number."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = _numbered(folder, stem, suffix)
    while True:
        try:
            with _whole_or_absent(path := next(paths)) as file:
                file.write(content)
        except FileExistsError:
            continue
        return path


def link_or_copy(photo: Path, folder: Path) -> Path:
    """Put a hard link to a photo in a folder, or a copy where there can be none.

    A name that is taken gets a number, unless that file is this photo already.
    """
    suffix = photo.suffix if photo.suffix.lower() in PHOTO_SUFFIXES else ""
    paths = _numbered(folder, safe_stem(photo), suffix)
    while os.path.lexists(path := next(paths)):
        if path.is_file() and (path.samefile(photo) or filecmp.cmp(path, photo, shallow=False)):
            return path
    try:
        path.hardlink_to(photo.resolve())
    except OSError:
        with photo.open("rb") as original, _whole_or_absent(path) as file:
            shutil.copyfileobj(original, file)
    return path


@contextmanager
def _whole_or_absent(path: Path) -> Iterator[BinaryIO]:
    file = private_file(path)
    try:
        with file:
            yield file
    except BaseException:
        path.unlink()
        raise


def _numbered(folder: Path, stem: str, suffix: str) -> Iterator[Path]:
    yield folder / f"{stem}{suffix}"
    yield from (folder / f"{stem}-{number}{suffix}" for number in count(2))


def _shortened(text: str) -> str:
    return text.encode()[:MAX_STEM_BYTES].decode(errors="ignore")


def _escaped(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())
