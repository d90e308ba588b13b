"""From labelled images to the photos to enrol: one face from each, or the reason for none."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from facelda.errors import ImageError
from facelda.faces.faces import Face, find_faces
from facelda.faces.framing import Framing
from facelda.io.images.read import ImageLike
from facelda.io.sources.listing import Skipped
from facelda.parallel import LARGEST_SHARE, WORKERS, map_shares
from facelda.recognition.photos import Photo, described
from facelda.recognition.settings import Settings
from facelda.subspace.arrays import Floats
from facelda.subspace.neighbours import unit_rows

Progress = Callable[[int, int], object]  # called with the photos read so far, and their total
Item = TypeVar("Item")

BATCH = 4 * WORKERS * LARGEST_SHARE
BATCH_PIXELS = 50_000_000
SMALLEST_SUBJECT = 1 / 12  # of a photo's shorter side; smaller faces are sought only as a last hope
PROMINENCE_WEIGHT = 0.1
CLEAR_LEAD = 0.05  # in likeness; about a face 1.6 times as wide as the next
NO_FACE = "no face found"
SEVERAL_FACES = "several faces, and none is clearly this person's; crop it"


@dataclass(frozen=True)
class Intake:
    photos: list[Photo]
    skipped: list[Skipped]
    repeats: int  # of the skipped, those that the same person has already


def take_in(
    labelled: Iterable[tuple[str, ImageLike]],
    settings: Settings,
    enrolled: Sequence[Photo] = (),
    progress: Progress | None = None,
    *,
    total: int = 0,
    keep_repeats: bool = False,
) -> Intake:
    """Read (name, image) pairs, a few at a time, and describe the named person's face in each."""
    skipped: list[Skipped] = []
    found: list[list[Photo]] = []
    for batch in batches(enumerate(labelled, 1), lambda item: item[1][1]):
        for result in map_shares(lambda share: [_faces(*i, settings) for i in share], batch):
            if isinstance(result, Skipped):
                skipped.append(result)
            else:
                found.append(result)
        if progress:
            progress(batch[-1][0], total)

    faces = [photo.face for photo in (*enrolled, *(choices[0] for choices in found))]
    framing = Framing.of(faces, settings.detector)
    skipped += [Skipped(c[0].origin, NO_FACE) for c in found if not framing.admits(c[0].face)]
    found = [choices for choices in found if framing.admits(choices[0].face)]
    ready = iter(described([p for choices in found for p in choices], settings.descriptor, framing))
    found = [list(islice(ready, len(choices))) for choices in found]

    by_name = defaultdict(list)
    for choices in (*([photo] for photo in enrolled), *found):
        by_name[choices[0].name].append(choices)
    photos, repeats, seen = [], 0, {photo.key: photo for photo in enrolled}
    for choices in found:
        photo = _subject(choices, by_name[choices[0].name])
        if photo is None:
            skipped.append(Skipped(choices[0].origin, SEVERAL_FACES))
        elif seen.setdefault(photo.key, photo) is photo or keep_repeats:
            photos.append(photo)
        else:
            repeats += 1
            skipped.append(Skipped(photo.origin, f"the same picture as {seen[photo.key].origin}"))
    return Intake(photos, skipped, repeats)


def batches(items: Iterable[Item], image_of: Callable[[Item], object]) -> Iterator[list[Item]]:
    """Enough items to keep the threads busy, and fewer where they hold decoded images."""
    batch, pixels = [], 0
    for item in items:
        batch.append(item)
        image = image_of(item)
        size = len(image) if isinstance(image, bytes) else getattr(image, "size", 0)
        pixels += math.prod(size) if isinstance(size, tuple) else size
        if len(batch) == BATCH or pixels >= BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch


def origin_of(image: ImageLike, number: int) -> str:
    return os.fsdecode(image) if isinstance(image, str | os.PathLike) else f"image {number}"


def _faces(number: int, item: tuple[str, ImageLike], settings: Settings) -> list[Photo] | Skipped:
    name, image = item
    origin = origin_of(image, number)
    try:
        picture = settings.read(image)
    except ImageError as error:
        return Skipped(origin, error.reason)
    faces = find_faces(picture, settings.detector, smallest=SMALLEST_SUBJECT)
    return [Photo.of(name, origin, face) for face in faces] or Skipped(origin, NO_FACE)


def _subject(choices: list[Photo], own_photos: list[list[Photo]]) -> Photo | None:
    """The face that best fits the person's other photos; failing those, a clearly main one."""
    if len(choices) == 1:
        return choices[0]
    merits = PROMINENCE_WEIGHT * np.array([_prominence(photo.face) for photo in choices])
    others = [other for other in own_photos if other[0].id != choices[0].id]
    # A companion may recur in group photos, but not in portraits.
    others = ([other for other in others if len(other) == 1] or others)[:64]
    if others:
        rows = _directions(choices)
        gaps = [1 - (rows @ _directions(other).T).max(axis=1) for other in others]
        merits -= np.log(np.maximum(gaps, 1e-4)).mean(axis=0)
    second, best = np.argsort(merits)[-2:]
    return choices[best] if merits[best] - merits[second] >= CLEAR_LEAD else None


def _directions(photos: list[Photo]) -> Floats:
    return unit_rows(np.array([photo.descriptors[0] for photo in photos], np.float32))


def _prominence(face: Face) -> float:
    """Higher for a large face, and for one in the middle of its photo."""
    x, y, width, height = face.box
    off_centre = np.hypot(
        (x + width / 2) / face.size[0] - 0.5, (y + height / 2) / face.size[1] - 0.5
    )
    return float(np.log(max(width, height)) - 2 * off_centre)
