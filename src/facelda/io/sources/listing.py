"""Find the photos under a folder, and note what else is there."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from facelda.errors import Skipped
from facelda.io.images.formats import HEADER_LENGTH, PHOTO_SUFFIXES, RAW_SUFFIXES, format_of

_LITTER = re.compile(
    r"\._.*|__macosx|__pycache__|@eadir|\$recycle\.bin|system volume information|lost\+found"
    r"|(eh)?thumbs\.db|desktop\.ini|picasa\.ini|icon\r|.*:zone\.identifier",
    re.IGNORECASE | re.DOTALL,
)
_NUMBER = re.compile(r"([0-9]{1,100})")


@dataclass
class Listing:
    """Every folder reached, parents first, each with the photos directly in it."""

    folders: dict[Path, list[Path]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)


def natural_key(text: str) -> tuple[list[str | int], str]:
    """A sort key that puts 2 before 10, and is the same on every file system."""
    pieces = _NUMBER.split(unicodedata.normalize("NFC", text).casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], text


def list_photos(
    paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    on_skip: Callable[[Skipped], object] | None = None,
    but: Path | None = None,
) -> list[Path]:
    """Expand folders into all photos below them, in natural order.

    Any other path is kept as given, even if missing, so that reading it reports the fault.
    `on_skip` hears of what the folders hold besides photos and system litter. The folder `but`,
    where a command puts its results, is passed over when it turns up inside another.
    """
    photos = []
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        if not os.path.isdir(path):  # noqa: PTH112 (never raises)
            photos.append(Path(path))
            continue
        listing = walk(Path(path), but)
        photos += [photo for found in listing.folders.values() for photo in found]
        if on_skip:
            for skipped in listing.skipped:
                on_skip(skipped)
    return photos


def stamp_of(path: Path) -> tuple[int, int]:
    """A file's size and time of change in nanoseconds, or zeros where it cannot be reached."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return 0, 0
    return status.st_size, status.st_mtime_ns


def walk(root: Path, but: Path | None = None) -> Listing:
    """List a folder and all below it, following links but entering no folder twice."""
    listing = Listing()
    trees = [root.resolve()]
    pending = [root]
    unwanted = but and os.path.realpath(but)
    while pending:
        folder = pending.pop()
        photos = listing.folders[folder] = []
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: natural_key(entry.name))
        except OSError as error:
            listing.skipped.append(Skipped(str(folder), f"cannot be opened: {error.strerror}"))
            continue
        subfolders: list[Path] = []
        for entry in entries:
            if is_litter(entry.name):
                continue
            path = folder / entry.name
            try:
                is_folder = entry.is_dir()
                if is_folder and unwanted and os.path.realpath(path) == unwanted:
                    continue
                reason = (
                    _why_not_entered(path, trees) if is_folder else _why_not_a_photo(entry, path)
                )
            except OSError as error:
                reason = f"cannot be opened: {error.strerror}"
            if reason:
                listing.skipped.append(Skipped(str(path), reason))
            else:
                (subfolders if is_folder else photos).append(path)
        pending += reversed(subfolders)
    return listing


def is_litter(name: str) -> bool:
    hidden = name.startswith(".") and Path(name).suffix.lower() not in PHOTO_SUFFIXES
    return hidden or bool(_LITTER.fullmatch(name))


def _why_not_entered(folder: Path, trees: list[Path]) -> str | None:
    """A link is followed only into a tree apart from all `trees` so far, and adds to them."""
    if not folder.is_symlink():
        return None
    target = folder.resolve()
    if any(target.is_relative_to(tree) or tree.is_relative_to(target) for tree in trees):
        return "a link back to folders that are already listed"
    trees.append(target)
    return None


def _why_not_a_photo(entry: os.DirEntry[str], path: Path) -> str | None:
    suffix = path.suffix.lower()
    if entry.name.startswith("."):
        return "a hidden file"
    if suffix in PHOTO_SUFFIXES:  # even if broken: reading it will say what is wrong
        return None
    if suffix in RAW_SUFFIXES:
        return "a camera's raw file; export it as JPEG"
    if not entry.is_file():
        return "a broken link" if entry.is_symlink() and not path.exists() else "not a photo"
    with path.open("rb") as file:
        return None if format_of(file.read(HEADER_LENGTH)) else "not a photo"
