"""Crop or photo: the one place that tells ready-made face crops from ordinary pictures.

People who bring crops have aligned them already, often better than a detector could, and their
faces may be too dark or too small to detect. So crops of one size are also compared whole, which
gains the network 13 points on India and 34 on CMU. Nothing here depends on other people's pictures.
"""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from facelda.faces.geometry import Size

LARGEST_CROP, THUMBNAIL_SIDE = 512, 200  # pixels
FILL = 0.72  # a face at least this share of a picture's width fills it
TOO_SMALL_TO_ALIGN = 36  # pixels across a face
SAME_SHAPE = 0.01


@dataclass(frozen=True)
class Crop:
    """A picture that may be a ready-made crop.

    Attributes:
        size: (width, height).
        is_likely: its face fills it, was not detected, or is too small to align in a thumbnail.
    """

    size: Size
    is_likely: bool

    @classmethod
    def of(cls, size: Size, face_width: float | None) -> "Crop":
        if face_width is None:
            return cls(size, True)
        is_tiny = face_width < TOO_SMALL_TO_ALIGN and is_thumbnail(size)
        return cls(size, is_tiny or face_width >= FILL * size[0])

    @property
    def is_plausible(self) -> bool:
        return max(self.size) <= LARGEST_CROP if self.is_likely else is_thumbnail(self.size)

    @property
    def is_small_portrait(self) -> bool:
        """The usual form of a crop, which is worth trying even where no face is detected."""
        width, height = self.size
        return height <= THUMBNAIL_SIDE and 0.6 * height <= width <= 1.1 * height

    def fits(self, size: Size) -> bool:
        """Whether it can be compared whole with crops of this size."""
        return self.size == size or (self.is_likely and self.stretch_to(size) < SAME_SHAPE)

    def stretch_to(self, size: Size) -> float:
        """How far apart the logarithms of the two aspect ratios are."""
        return abs(math.log(self.size[0] * size[1] / (self.size[1] * size[0])))


def is_thumbnail(size: Size) -> bool:
    return max(size) <= THUMBNAIL_SIDE


def are_alike(crop: Crop | None, other: Crop | None) -> bool:
    """Whether two pictures are best compared whole."""
    return bool(crop and other and crop.fits(other.size) and (crop.is_likely or other.is_likely))


def usual_size(crops: Iterable[Crop | None]) -> Size | None:
    """The size of one person's crops. Crops cut by hand, to many sizes, have none."""
    known = [crop for crop in crops if crop]
    for size, count in Counter(crop.size for crop in known).most_common(1):
        if 2 * count > len(known) and 2 * known.count(Crop(size, True)) >= count:
            return size
    return None
