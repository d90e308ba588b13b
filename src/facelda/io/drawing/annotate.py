"""Draw boxes and names on a picture, and save it without harming any file."""

import io
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from facelda.errors import ImageError
from facelda.io.drawing.fonts import render_text
from facelda.io.files import safe_stem, write_new_file
from facelda.io.images.read import ImageLike, read_image
from facelda.io.names import printable

# A box as (x, y, width, height), and a name or None for a stranger.
Label: TypeAlias = tuple[Sequence[float], str | None]

KNOWN_COLOR = (0, 114, 178)  # this blue and orange differ to colour-blind eyes too
STRANGER_COLOR = (255, 176, 0)

_SMALLEST_TEXT = 10
_MAX_SAVED_SIDE = 4096  # read_image keeps up to twice this, which is a 50-megapixel photo
_COMPRESSED_SUFFIXES = {".jpg", ".jpeg", ".jpe", ".jfif", ".heic", ".heif", ".avif", ".webp"}


class _Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    def overlap(self, other: "_Area") -> int:
        width = min(self.right, other.right) - max(self.left, other.left)
        height = min(self.bottom, other.bottom) - max(self.top, other.top)
        return max(0, width) * max(0, height)


def draw_labels(pixels_rgb: NDArray[np.uint8], labels: Sequence[Label]) -> NDArray[np.uint8]:
    """Return an RGB copy with each box drawn and named.

    A known person gets a solid blue box. A stranger gets a dashed orange one, marked "?".
    """
    canvas = read_image(pixels_rgb, color=True).pixels.copy()
    height, width = canvas.shape[:2]
    faces = [(area, name) for box, name in labels if (area := _visible_area(box, width, height))]
    taken = [area for area, _ in faces]
    sizes = [_text_size(area, max(width, height)) for area in taken]
    for (area, name), size in zip(faces, sizes, strict=True):
        _draw_box(canvas, area, max(2, round(size / 8)), is_stranger=name is None)
    for (area, name), size in zip(faces, sizes, strict=True):
        tag = _tag(name, size, width)[:height, :width]
        place = _place_tag(tag.shape[1], tag.shape[0], area, taken, width, height)
        canvas[place.top : place.bottom, place.left : place.right] = tag
        taken.append(place)
    return canvas


def _visible_area(box: Sequence[float], width: int, height: int) -> _Area | None:
    x, y, box_width, box_height = map(float, box)
    area = _Area(
        round(max(0, x)),
        round(max(0, y)),
        round(min(width, x + box_width)),
        round(min(height, y + box_height)),
    )
    return area if area.left < area.right and area.top < area.bottom else None


def _text_size(face: _Area, longer_side: int) -> int:
    """In step with the face, yet legible when the whole picture is fitted to a screen."""
    wanted = min(max((face.right - face.left) / 5, longer_side / 110), longer_side / 36)
    # Sizes come in steps, so that a face wavering in a video keeps one cached tag.
    step = max(0, round(float(np.log(wanted / _SMALLEST_TEXT) / np.log(1.2))))
    return round(_SMALLEST_TEXT * 1.2**step)


def _draw_box(canvas: NDArray[np.uint8], area: _Area, line: int, is_stranger: bool) -> None:
    face = canvas[area.top : area.bottom, area.left : area.right]
    for view in (face, face.swapaxes(0, 1)):
        for edge in (view[:line], view[-line:]):
            if is_stranger:
                edge[:, np.arange(edge.shape[1]) % (7 * line) < 4 * line] = STRANGER_COLOR
            else:
                edge[:] = KNOWN_COLOR


@lru_cache(maxsize=256)
def _tag(name: str | None, size: int, max_width: int) -> NDArray[np.uint8]:
    """The name on its coloured ground; shrunk, and at last shortened, to fit the picture."""
    text = "?" if name is None else printable(name)
    mask = render_text(text, size)
    while mask.width > max_width and len(text) > 2:
        share = max_width / mask.width
        if size > _SMALLEST_TEXT:
            size = max(_SMALLEST_TEXT, int(size * share))
        else:  # the end is kept, since it often is all that tells two names apart
            kept = min(int(len(text) * share), len(text) - 2)
            text = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
        mask = render_text(text, size)
    ground, ink = (STRANGER_COLOR, "black") if name is None else (KNOWN_COLOR, "white")
    return np.asarray(ImageOps.colorize(mask, ground, ink))


def _place_tag(
    tag_width: int, tag_height: int, face: _Area, taken: list[_Area], width: int, height: int
) -> _Area:
    """The spot touching the face's box that hides least of the faces and of other tags."""
    spots = []
    for wanted_top in (face.top - tag_height, face.bottom):
        for wanted_left in (face.left, face.right - tag_width):
            left = min(max(0, wanted_left), width - tag_width)
            top = min(max(0, wanted_top), height - tag_height)
            spots.append(_Area(left, top, left + tag_width, top + tag_height))
    return min(spots, key=lambda spot: sum(map(spot.overlap, taken)))


def save_annotated(
    image: ImageLike,
    labels: Sequence[Label],
    folder: str | os.PathLike[str],
    source_path: str | os.PathLike[str],
) -> Path:
    """Save an upright, labelled copy in `folder`, named after `source_path`, and return its path.

    Boxes refer to the upright photo at full resolution. A name already taken gets a number, so no
    file is replaced. The copy carries no metadata. Raises ImageError.
    """
    picture = read_image(image, color=True, max_side=_MAX_SAVED_SIDE)
    scale = max(picture.pixels.shape[:2]) / max(picture.size)
    scaled = [([value * scale for value in box], name) for box, name in labels]
    drawn = Image.fromarray(draw_labels(picture.pixels, scaled))
    source = Path(source_path)
    suffix = ".jpg" if source.suffix.lower() in _COMPRESSED_SUFFIXES else ".png"
    encoded = io.BytesIO()
    if suffix == ".jpg":
        drawn.save(encoded, "JPEG", quality=90, subsampling=0)
    else:
        drawn.save(encoded, "PNG", compress_level=3)
    try:
        return write_new_file(Path(folder), safe_stem(source), suffix, encoded.getvalue())
    except OSError as error:
        message = f"Cannot save a picture in {folder}: {error.strerror}. Choose another folder."
        raise ImageError(printable(message)) from error
