"""Make private files and folders, whole or not at all, under names that every system takes."""

import errno
import filecmp
import hashlib
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO, Literal

from facelda.io.images.formats import PHOTO_SUFFIXES
from facelda.io.names import printable
from facelda.io.sharing import retry_if_locked
from facelda.io.sources.listing import is_same_file
from facelda.io.sources.litter import is_bin_or_cache, is_litter

if sys.platform == "win32":
    from facelda.io import windows

MAX_STEM_BYTES = 200

_UNSAFE = re.compile(r'[\\/:*?"<>|]|%(?=[0-9a-fA-F]{2})|[. ]\Z')
_DEVICE = re.compile(
    r"(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\..*)?", re.IGNORECASE
)


def safe_stem(source: Path) -> str:
    """For a file that is named after a photo."""
    stem = source.stem if source.suffix.lower() in PHOTO_SUFFIXES else source.name
    return _shortened(re.sub(r'[\\/:*?"<>|]', "_", printable(stem)).lstrip(". ")) or "photo"


def folder_name(name: str, people: Iterable[str] = (), *, is_reserved: bool = False) -> str:
    """A person's name, with what a folder's name cannot hold escaped as in a URL.

    If only case tells it from one of `people`, so are its capitals, as most disks ignore case.
    """
    has_twin = any(other != name and other.lower() == name.lower() for other in people)
    safe = "".join(
        _escaped(each)
        if _UNSAFE.match(name, index) or printable(each) != each or (has_twin and each.isupper())
        else each
        for index, each in enumerate(name)
    )
    is_passed_over = safe.startswith(".") or is_litter(safe) or is_bin_or_cache(Path(safe))
    if is_reserved or is_passed_over or _DEVICE.fullmatch(safe):
        safe = _escaped(safe[0]) + safe[1:]
    if is_litter(safe):  # by its ending
        safe = safe[:-1] + _escaped(safe[-1])
    if _shortened(safe) != safe:
        return f"{_shortened(safe)}-{hashlib.sha256(name.encode()).hexdigest()[:8]}"
    return safe


def private_file(path: Path, mode: Literal["xb", "ab"] = "xb") -> BinaryIO:
    """A new file for its owner alone.

    Anything of that name, a dangling link included, is refused by "xb" and added to by "ab".
    """
    return open(path, mode, opener=_open_privately)


def _open_privately(name: str, flags: int) -> int:
    if sys.platform == "win32" and (flags & os.O_EXCL or not os.path.lexists(name)):
        windows.create_private_file(name)
        flags &= ~os.O_EXCL
    return os.open(name, flags, 0o600)


def private_folder(path: Path) -> None:
    """Make a folder for its owner alone, unless it exists."""
    if sys.platform == "win32":
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.is_dir():
            windows.create_private_folder(path)
    else:
        path.mkdir(0o700, parents=True, exist_ok=True)


def is_read_only(path: Path) -> bool:
    """The mode counts even for root, as it does in an editor."""
    return path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK))


def replace_file(path: Path, content: bytes, draft: Path | None = None) -> None:
    """Write a private file in one step, by way of a `draft` beside it. A read-only one stays."""
    if is_read_only(path):
        raise PermissionError(errno.EACCES, "it is read-only", str(path))
    draft = draft or path.with_name(f".{secrets.token_hex(8)}.partial")
    draft.unlink(missing_ok=True)
    try:
        with private_file(draft) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        retry_if_locked(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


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
        if path.is_file() and (
            is_same_file(path, photo) or filecmp.cmp(path, photo, shallow=False)
        ):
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
