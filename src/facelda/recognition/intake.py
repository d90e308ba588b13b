"""From labelled images to the photos to enrol: one face from each, or the reason for none."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from facelda.errors import MOST_LISTED, FaceldaError, ImageError, ParameterError, Skipped
from facelda.faces.face import Face
from facelda.faces.finder import checked_boxes
from facelda.io.images.read import ImageLike, Picture
from facelda.parallel import Progress, map_shares
from facelda.recognition.arguments import batches
from facelda.recognition.faceless import faceless
from facelda.recognition.photos import Photo, described
from facelda.recognition.pipeline import origin_of, read
from facelda.recognition.settings import Settings
from facelda.recognition.subjects import Candidates, SubjectChooser
from facelda.subspace.checks import check_count

Search = Callable[[Picture], list[Face]]

NO_FACE = "no face found"
SEVERAL_FACES = "several faces, and none is clearly this person's; enrol it with --face N"
SMALLEST_SUBJECT = 1 / 12  # of a photo's shorter side; it spares large photos the fine search


@dataclass(frozen=True)
class Intake:
    photos: list[Photo]
    skipped: list[Skipped]
    repeats: int  # of the skipped, those that the same person has already

    def failure(self, kind: type[FaceldaError], what: str) -> FaceldaError:
        """The error for an intake with nothing usable."""
        listed = [f"{each.path}: {each.reason}" for each in self.skipped[:MOST_LISTED]]
        listed += [f"and {len(self.skipped) - len(listed)} more"] * (
            len(self.skipped) > MOST_LISTED
        )
        message = f"Nothing usable in {what}{' (' + '; '.join(listed) + ')' if listed else ''}."
        if any(each.reason == NO_FACE for each in self.skipped):
            message += " Use photos that show a face clearly, or train with the detector 'none'."
        error = kind(message)
        error.skipped = self.skipped
        return error


def subjects_search(settings: Settings) -> Search:
    """For training. Small faces are sought unless one face is twice as wide as any of them."""
    finder = settings.finder

    def search(picture: Picture) -> list[Face]:
        usual = finder.detector.smallest(picture.pixels) / min(picture.pixels.shape[:2])
        least = SMALLEST_SUBJECT * min(picture.size)
        large = finder.faces(picture, least) if usual < SMALLEST_SUBJECT else []
        return large if large and large[0].box[2] >= 2 * least else finder.faces(picture)

    return search


def chosen_search(
    settings: Settings, images: int, face: int | None, box: Iterable[float] | None
) -> Search:
    """For enrolling: the faces that `identify` lists, or the one that the user points to."""
    finder = settings.finder
    if face is None and box is None:
        return finder.faces
    if images != 1 or (face is not None and box is not None):
        raise ParameterError("To choose a face, give one photo, and either its number or its box.")

    def search(picture: Picture) -> list[Face]:
        if box is not None:
            found = finder.face_in_box(picture, *checked_boxes([box], picture.size))
            return [found] if found.is_detected or not found.is_blank else []
        faces = finder.faces(picture)
        return faces and [faces[check_count("face", face, len(faces), "the faces found") - 1]]

    return search


def take_in(
    labelled: Iterable[tuple[str, ImageLike]],
    settings: Settings,
    search: Search,
    enrolled: Sequence[Photo] = (),
    progress: Progress | None = None,
    *,
    total: int = 0,
    keep_repeats: bool = False,
) -> Intake:
    """Read (name, image) pairs, a few at a time, and describe the named person's face in each."""
    results: list[Candidates | Skipped] = []
    for batch in batches(enumerate(labelled, 1), lambda item: item[1][1]):
        results += map_shares(lambda share: _candidates(share, settings, search), batch)
        if progress:
            progress(batch[-1][0], total)
    found = [each for each in results if isinstance(each, Candidates)]
    firsts, is_trusted = [each.photos[0] for each in found], settings.detector == "none"
    refused = set() if is_trusted else faceless(firsts, enrolled, settings.features)
    found = [each for each in found if each.photos[0] not in refused]
    has_groups = any(len(each.photos) > 1 for each in found)
    chooser = SubjectChooser(found, enrolled, settings.features) if has_groups else None
    photos, skipped, repeats, seen = [], [], 0, {photo.key: photo for photo in enrolled}
    for each in results:
        if isinstance(each, Skipped):
            skipped.append(each)
        elif each.photos[0] in refused:
            skipped.append(Skipped(each.photos[0].origin, NO_FACE))
        elif not (photo := chooser.choose(each) if chooser and each.photos[1:] else each.photos[0]):
            skipped.append(Skipped(each.photos[0].origin, SEVERAL_FACES))
        elif seen.setdefault(photo.key, photo) is photo or keep_repeats:
            photos.append(photo)
        else:
            repeats += 1
            first = seen[photo.key].origin
            reason = "already enrolled" if first == photo.origin else f"the same picture as {first}"
            skipped.append(Skipped(photo.origin, reason))
    return Intake(photos, skipped, repeats)


def _candidates(
    share: Sequence[tuple[int, tuple[str, ImageLike]]], settings: Settings, search: Search
) -> list[Candidates | Skipped]:
    results: list[Candidates | Skipped] = []
    faces: list[Face] = []
    for number, (name, image) in share:
        origin = origin_of(image, number)
        try:
            picture = read(image)
        except ImageError as error:
            results.append(Skipped(origin, error.reason))
            continue
        faces += (own := search(picture))
        candidates = Candidates([Photo.of(name, origin, face) for face in own], picture.size)
        results.append(candidates if own else Skipped(origin, NO_FACE))
    found = [each for each in results if isinstance(each, Candidates)]
    ready = iter(described([p for each in found for p in each.photos], faces, settings.features))
    for each in found:
        each.photos[:] = islice(ready, len(each.photos))
    return results
