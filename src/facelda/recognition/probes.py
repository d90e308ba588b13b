"""Find the faces to identify in an image, the way a gallery's own were found."""

from collections.abc import Iterable

import numpy as np

from facelda.errors import ImageError, NoFaceError, ParameterError
from facelda.faces.faces import Face, as_crop, face_in_box, find_faces, is_blank
from facelda.faces.geometry import Box
from facelda.io.images.read import ImageLike, Picture
from facelda.io.names import printable
from facelda.recognition.gallery import Gallery
from facelda.recognition.intake import origin_of

Boxes = Iterable[Iterable[float]]


def faces_in(gallery: Gallery, picture: Picture) -> list[Face]:
    """Largest first."""
    if gallery.framing.skips_detection(picture.size):
        return as_crop(picture)
    faces = find_faces(picture, gallery.settings.detector)
    return [face for face in faces if gallery.framing.may_admit(face)]


def main_face(gallery: Gallery, image: ImageLike, number: int) -> Face:
    """The largest face. Errors name the image by its path, or else by its number."""
    origin = printable(origin_of(image, number))
    try:
        faces = faces_in(gallery, gallery.settings.read(image))
    except ImageError as error:
        raise ImageError(f"Cannot read {origin}: {error.reason}.", error.reason) from error
    if not faces:
        raise NoFaceError(f"No face found in {origin}; use a clearer photo.")
    return faces[0]


def faces_in_boxes(gallery: Gallery, picture: Picture, boxes: Boxes) -> list[Face]:
    """One face for each box, in their order."""
    faces = []
    for box in _checked(boxes, picture.size):
        is_crop = gallery.framing.skips_detection(box[2:])
        faces.append(face_in_box(picture, box, "none" if is_crop else gallery.settings.detector))
    return faces


def can_be_named(face: Face) -> bool:
    return face.pose is not None or not is_blank(face)


def _checked(boxes: Boxes, size: tuple[int, int]) -> list[Box]:
    try:
        rows = [
            (round(float(x)), round(float(y)), round(float(w)), round(float(h)))
            for x, y, w, h in boxes
        ]
    except (TypeError, ValueError, OverflowError):
        raise ParameterError("boxes must be a list of (x, y, width, height).") from None
    for x, y, width, height in rows:
        overlaps = -width < x < size[0] and -height < y < size[1]
        if not overlaps or not 0 < min(width, height) <= max(width, height) <= 4 * np.max(size):
            raise ParameterError(
                f"The box {(x, y, width, height)} is not in the {size[0]} × {size[1]} photo; "
                "give it as (x, y, width, height)."
            )
    return rows
