"""Pictures that any browser can show."""

import numpy as np
from fastapi import Response
from PIL import Image

from facelda.io.images.jpeg import jpeg
from facelda.io.images.read import read_image


class Jpeg(Response):
    media_type = "image/jpeg"


def preview(photo: bytes, side: int) -> tuple[bytes, tuple[int, int]]:
    """A JPEG of a photo as the recogniser sees it, and the size to which boxes refer."""
    picture = read_image(photo, color=True, max_side=side)
    image = Image.fromarray(picture.pixels)
    image.thumbnail((side, side))
    return jpeg(np.asarray(image)), picture.size
