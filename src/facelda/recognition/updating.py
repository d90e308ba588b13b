"""What must change to bring a model in step with its SOURCE."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from facelda.errors import Skipped, SourceError
from facelda.io.sources.listing import OutOfReach, is_same_file, stamp_of
from facelda.parallel import Progress
from facelda.recognition.arguments import LabelledImages
from facelda.recognition.changes import Enrolment, Update
from facelda.recognition.intake import subjects_search, take_in
from facelda.recognition.model import Model
from facelda.recognition.photos import Photo, SourceFile

Files = dict[tuple[str, str], SourceFile]  # by a photo's name and origin


@dataclass(frozen=True)
class Updated:
    """How many photos an update added and dropped. One that has changed counts in both."""

    added: int
    dropped: int

    @classmethod
    def between(cls, before: Model, after: Model) -> "Updated":
        return cls(len(after.keys - before.keys), len(before.keys - after.keys))


def files_of(source: object, given: LabelledImages) -> Files:
    """Taken before the photos are read, so that one that changes meanwhile is read again."""
    if not isinstance(source, str | os.PathLike):
        return {}
    real = os.path.realpath(source)
    return {
        (name, str(path)): SourceFile(real, _path_from(source, path), name, *stamp_of(path))
        for name, path in given.pairs
        if isinstance(path, Path)
    }


def marked(photos: Iterable[Photo], files: Files) -> list[Photo]:
    return [replace(photo, file=files.get((photo.name, photo.origin))) for photo in photos]


def plan(
    model: Model, source: str | os.PathLike[str], given: LabelledImages, progress: Progress | None
) -> tuple[Update, list[Skipped]]:
    """The change, and the files that were left out."""
    files, real = files_of(source, given), os.path.realpath(source)
    own = _enrolled_from(model, files) | _from_source(model, real, files)
    listed = set(files.values())
    closed = [_path_from(source, s.path) for s in given.skipped if isinstance(s, OutOfReach)]
    kept = {
        photo: file
        for photo, file in own.items()
        # What lies behind a locked folder or a broken link is out of reach, but not gone.
        if file in listed or any(map(Path(file.path).is_relative_to, closed))
    }
    current = set(kept.values())
    # After `facelda rename`, a folder's new photos go to the person who has its old ones.
    names = {file.name: photo.name for photo, file in own.items()}
    unread = {(names.get(n, n), path): f for (n, path), f in files.items() if f not in current}

    others = [photo for photo in model.photos if photo not in own]
    if unread:
        model.settings.check_weights()
    search = subjects_search(model.settings)
    intake = take_in(unread, model.settings, search, [*kept, *others], progress, total=len(unread))
    intake = replace(intake, skipped=given.skipped + intake.skipped)
    if not kept and not intake.photos and not intake.repeats:
        raise intake.failure(SourceError, given.description)
    moved = [replace(photo, file=file) for photo, file in kept.items() if file != photo.file]
    gained = Enrolment([*moved, *marked(intake.photos, unread)], model.settings)
    return Update(gained, frozenset(p.key for p in own if p not in kept)), intake.skipped


def left_out(model: Model, given: LabelledImages) -> list[str]:
    """The source's people who have no photo in the model, under any name."""
    enrolled = {*model.people, *(photo.file.name for photo in model.photos if photo.file)}
    return sorted(set(given.people) - enrolled)


def _path_from(source: str | os.PathLike[str], path: str | Path) -> str:
    """With slashes, so that every system which mounts the source spells it alike."""
    try:
        return Path(os.path.relpath(path, source)).as_posix()
    except ValueError:  # a list may name photos on another drive
        return Path(path).as_posix()


def _from_source(model: Model, source: str, files: Files) -> dict[Photo, SourceFile]:
    """The photos that came from this source, also before it was moved or mounted elsewhere."""
    known = {photo: photo.file for photo in model.photos if photo.file}
    here = {(file.path, file.size) for file in files.values()}
    alike = {file.source for file in known.values() if (file.path, file.size) in here}
    places = {place for place in {f.source for f in known.values()} if is_same_file(place, source)}
    places |= {place for place in alike if not _holds_anything(place)}
    return {p: file._replace(source=source) for p, file in known.items() if file.source in places}


def _enrolled_from(model: Model, files: Files) -> dict[Photo, SourceFile]:
    """Photos with no record of a file that were read from one of these, as `enroll` may have."""
    if not (unmarked := [p for p in model.photos if not p.file and "\0" not in p.origin]):
        return {}
    real = {(name, os.path.realpath(path)): file for (name, path), file in files.items()}
    found = {photo: real.get((photo.name, os.path.realpath(photo.origin))) for photo in unmarked}
    return {photo: file for photo, file in found.items() if file}


def _holds_anything(source: str) -> bool:
    try:
        return any(Path(source).iterdir())
    except OSError:
        return os.path.isfile(source)  # noqa: PTH113 (never raises)
