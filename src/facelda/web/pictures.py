"""Pictures that any browser can show."""

import io

from fastapi import Response
from PIL import Image

from facelda.faces.face import Face
from facelda.io.images.read import read_image


class Jpeg(Response):
    media_type = "image/jpeg"


def portrait(face: Face) -> bytes:
    return _jpeg(Image.fromarray(face.portrait()))


def preview(photo: bytes, side: int) -> tuple[bytes, tuple[int, int]]:
    """A JPEG of a photo as the recogniser sees it, and the size to which boxes refer."""
    picture = read_image(photo, color=True, max_side=side)
    image = Image.fromarray(picture.pixels)
    image.thumbnail((side, side))
    return _jpeg(image), picture.size


def _jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=88)
    return file.getvalue()
