"""A face cut out of its picture: all that descriptors see, and all that a model keeps."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from facelda.faces.crops import Crop
from facelda.faces.detector import Detection
from facelda.faces.geometry import (
    Box,
    Pixels,
    Transform,
    affine,
    box_of,
    box_region,
    cut,
    grey,
    resized,
    sample,
    width_of,
)
from facelda.io.images.read import Picture

HEAD = affine(0, -0.05, 1.6, 1.6)  # in the face plane
LEAST_WIDTH = 107  # pixels across a face that ArcFace's input can use; a chip keeps at least these


@dataclass(frozen=True, eq=False)
class Face:
    """
    Attributes:
        chip: grey or RGB pixels of the head, or of the whole picture; reduced, but never warped.
        transform: from the face plane to the chip.
        box: (x, y, width, height) in the upright photo.
        is_detected: False where the transform is only assumed.
        crop: set where the chip is the whole picture.
    """

    chip: Pixels
    transform: Transform
    box: Box
    is_detected: bool
    crop: Crop | None

    @classmethod
    def at(cls, picture: Picture, detection: Detection) -> "Face":
        """The head around a detection in `picture.pixels`."""
        transform = detection.transform
        chip, to_chip = cut(picture.pixels, transform @ HEAD, _reduction(transform))
        return cls(chip, to_chip @ transform, _box(picture, detection.outline), True, None)

    @classmethod
    def whole(cls, picture: Picture, detection: Detection | None) -> "Face":
        """The whole picture. With no detection, its face is taken to fill it."""
        height, width = picture.pixels.shape[:2]
        side = 0.96 * math.sqrt(width * height)
        transform = (
            detection.transform if detection else affine(width / 2, 0.54 * height, side, side)
        )
        everything = box_region(0, 0, width, height)
        chip, to_chip = cut(picture.pixels, everything, _reduction(transform))
        box = _box(picture, detection.outline) if detection else (0, 0, *picture.size)
        return cls(
            chip, to_chip @ transform, box, detection is not None, crop_of(picture, detection)
        )

    @property
    def is_blank(self) -> bool:
        """Whether the chip is one shade, or noise on one shade."""
        fine = cv2.resize(grey(self.chip), (32, 32), interpolation=cv2.INTER_NEAREST)
        spreads = [
            cv2.meanStdDev(each)[1].item()
            for each in (fine, resized(fine.astype(np.float32), 4, 4))
        ]
        return bool(spreads[1] <= 0.24 * spreads[0])

    def portrait(self) -> Pixels:
        """For people to look at: the picture if it was kept whole, or else the levelled head."""
        return self.chip if self.crop else sample(self.chip, self.transform @ HEAD, 128)


def crop_of(picture: Picture, detection: Detection | None) -> Crop:
    scale = picture.size[0] / picture.pixels.shape[1]
    return Crop.of(picture.size, scale * width_of(detection.transform) if detection else None)


def _reduction(transform: Transform) -> int:
    return max(1, int(width_of(transform) / LEAST_WIDTH))


def _box(picture: Picture, outline: Transform) -> Box:
    scale = picture.size[0] / picture.pixels.shape[1]
    return box_of(affine(0, 0, scale, scale) @ outline, picture.size)
