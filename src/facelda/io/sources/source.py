"""List a SOURCE: a folder per person, a flat folder of named files, or a CSV list."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path

from facelda.errors import ParameterError, Skipped, SourceError
from facelda.io.images.formats import ARCHIVE_SUFFIXES, FORMAT_NAMES, PHOTO_SUFFIXES
from facelda.io.names import clean_name, plain_spelling, printable
from facelda.io.sources import grouped
from facelda.io.sources.file_names import people_from_file_names
from facelda.io.sources.folder_names import people_from_folder_names
from facelda.io.sources.listing import Listing, natural_key, walk
from facelda.io.sources.photo_list import read_photo_list


@dataclass(frozen=True)
class LabelledPhoto:
    path: Path
    name: str


@dataclass(frozen=True)
class Source:
    """What a SOURCE holds.

    Attributes
    ----------
    photos : by name and then by path, in natural order; unopened, so some may prove broken
    skipped : what was left out, other than system litter
    people : everyone with a folder or a row, even those who have no photo, in natural order
    """

    photos: list[LabelledPhoto]
    skipped: list[Skipped]
    people: list[str]


@dataclass
class _Collected:
    photos: dict[str, set[Path]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    def add(self, name: str, photos: list[Path], origin: str | Path) -> None:
        try:
            self.photos.setdefault(clean_name(name), set()).update(photos)
        except ParameterError as error:
            self.skip(origin, f"has no usable name. {error}".rstrip("."))

    def skip(self, path: str | Path, reason: str) -> None:
        self.skipped.append(Skipped(str(path), reason))

    def check_spellings(self, source: Path) -> None:
        """A name typed once per photo may slip, which would split a person in two."""
        spellings: dict[str, str] = {}
        for name in self.photos:
            if (other := spellings.setdefault(plain_spelling(name), name)) != name:
                raise SourceError(
                    f"In {source}, '{other}' and '{name}' may be one person or two. "
                    "Spell them the same, or clearly apart."
                )


def list_source(source: str | os.PathLike[str]) -> Source:
    """List the photos of a SOURCE with their names, decoding none.

    Raises SourceError if there is no photo, or if it is unclear whom the photos show.
    """
    try:
        found = _find(source)
    except SourceError as error:
        raise SourceError(printable(str(error))) from error.__cause__
    people = sorted(found.photos, key=natural_key)
    photos = [
        LabelledPhoto(path, name)
        for name in people
        for path in sorted(found.photos[name], key=lambda path: natural_key(path.as_posix()))
    ]
    return Source(photos, found.skipped, people)


def _find(source: str | os.PathLike[str]) -> _Collected:
    cure = "Give a folder of photos or a CSV list."
    if not isinstance(source, str | os.PathLike):
        raise SourceError(f"A source is a path, not {type(source).__name__}. {cure}")
    for each in (Path(source), *Path(source).parents):  # Windows shows an archive as a folder
        if each.suffix.lower() in ARCHIVE_SUFFIXES and os.path.isfile(each):  # noqa: PTH113
            raise SourceError(f"{each} is an archive. Unpack it first, and give the folder.")
    try:
        kind = os.stat(source).st_mode  # noqa: PTH116 (Path would take "" for this folder)
    except (FileNotFoundError, ValueError):
        raise SourceError(f"'{source}' does not exist. {cure}") from None
    except OSError as error:
        raise SourceError(f"Cannot open {source}: {error.strerror}.") from error
    path = Path(source)
    if stat.S_ISDIR(kind):
        found = _from_folder(path)
    elif not stat.S_ISREG(kind):
        raise SourceError(f"{path} is a pipe or device. {cure}")
    elif path.suffix.lower() in PHOTO_SUFFIXES:
        raise SourceError(f"{path} is a single photo. {cure}")
    else:
        found = _from_list(path)
    if not any(found.photos.values()):
        example = "".join(f" (skipped {each.path}: {each.reason})" for each in found.skipped[:1])
        raise SourceError(
            f"No photos in {path}{example}. Give a folder that has a folder for each person, "
            f"with photos as {FORMAT_NAMES}."
        )
    return found


def _from_folder(root: Path) -> _Collected:
    listing = walk(root)
    if grouped.is_grouped(root, listing):
        return _from_groups(root, listing)
    found = _Collected(skipped=listing.skipped)
    loose = listing.folders[root]
    filed = sum(map(len, listing.folders.values())) - len(loose)
    if not filed:
        _name_by_file(root, loose, found)
        for folder in listing.folders:
            if folder.parent == root:
                found.skip(folder, "a folder with no photos")
        return found
    if len(loose) > filed:
        example = next(f for f, photos in listing.folders.items() if photos and f != root)
        raise SourceError(
            f"{root} has {len(loose)} loose photos and {filed} in folders such as {example}, so it "
            "is unclear whether files or folders name the people. Move one kind elsewhere."
        )
    _name_by_folder(listing, found)
    return found


def _from_groups(root: Path, listing: Listing) -> _Collected:
    """Only the folders that the user has named are people."""
    ours = {str(root / name) for name in (grouped.TABLE, grouped.PAGE)}
    found = _Collected(skipped=[each for each in listing.skipped if each.path not in ours])
    for folder, photos in listing.folders.items():
        group = grouped.group_of(folder.relative_to(root).as_posix())
        if photos and group and (person := grouped.person_of(group)):
            found.add(person, photos, folder)
    if not found.photos:
        raise SourceError(
            f"No group in {root} has a name yet. Rename a folder such as {grouped.unnamed(1)} "
            "after its person."
        )
    return found


def _name_by_folder(listing: Listing, found: _Collected) -> None:
    for folder, name in people_from_folder_names(listing.folders).items():
        if name:
            found.add(name, listing.folders[folder], folder)
        else:
            for photo in listing.folders[folder]:
                found.skip(photo, "not in a person's folder")


def _name_by_file(root: Path, photos: list[Path], found: _Collected) -> None:
    names = people_from_file_names(photos)
    if photos and not any(names):
        raise SourceError(
            f"The file names in {root}, such as {photos[0].name}, do not say who is pictured. "
            "Put each person's photos in a folder with their name, and give the folder above."
        )
    for photo, name in zip(photos, names, strict=True):
        if name:
            found.add(name, [photo], photo)
        else:
            found.skip(photo, "its file name does not say who is pictured")
    found.check_spellings(root)


def _from_list(file: Path) -> _Collected:
    found = _Collected()
    for entry in read_photo_list(file):
        place = f"line {entry.line} of {file.name}"
        origin = entry.written_path or file
        if entry.path is None:
            found.skip(origin, f"{'no such file' if entry.written_path else 'no path'} ({place})")
        elif not entry.name:
            found.skip(origin, f"no name ({place})")
        if entry.name:
            found.add(entry.name, [entry.path] if entry.path else [], origin)
    found.check_spellings(file)
    return found
