"""Cut faces out of photos as chips: small squares from which every descriptor is computed."""

from dataclasses import dataclass

import cv2
import numpy as np

from facelda.faces.detect import THUMBNAIL_SIDE, detector_named
from facelda.faces.geometry import (
    Box,
    Pixels,
    Placement,
    box_placement,
    grey,
    placement,
    resized,
    sample,
    width_of,
)
from facelda.io.images.read import Picture

CHIP_SIDE = 128
CHIP_REGION = placement(0, -0.05, 1.6, 1.6)  # in the face plane: the head, with a margin
ALIGNED_POSE = np.linalg.inv(CHIP_REGION)
READ_SIDE = 1600  # larger photos are reduced towards this as they are read

LARGEST_CROP = 512
CROP_FILL = 0.72  # a face at least this share of a picture's width fills it


@dataclass(frozen=True, eq=False)
class Face:
    """A face, or a picture that may be a face crop.

    Attributes:
        chip: uint8, (128, 128) or (128, 128, 3).
        pose: where the face lies in the chip, taken as the square from -0.5 to 0.5. None where
            no detector saw one.
        is_whole: the chip is the whole picture, squeezed square, and not an aligned cut-out.
        size: (width, height) of the picture.
        box: (x, y, width, height) in the photo.
    """

    chip: Pixels
    pose: Placement | None
    is_whole: bool
    size: tuple[int, int]
    box: Box


def find_faces(
    picture: Picture, detector: str, *, smallest: float = 0, persist: bool = True
) -> list[Face]:
    """The faces in a picture, largest first; `smallest` is a share of its shorter side.

    A small picture in which none is found comes back whole, with no pose: it may be a crop.
    """
    if detector == "none":
        return as_crop(picture)
    least = smallest * min(picture.pixels.shape[:2])
    poses = detector_named(detector).find(picture.pixels, smallest=least, persist=persist)
    may_be_crop = max(picture.size) <= LARGEST_CROP
    if not poses:
        return as_crop(picture) if may_be_crop else []
    # A thumbnail loses little by being kept whole, and whether it is a crop is judged later.
    is_thumbnail = len(poses) == 1 and max(picture.size) <= THUMBNAIL_SIDE
    if is_thumbnail or (may_be_crop and width_of(poses[0]) >= CROP_FILL * picture.size[0]):
        pose = np.linalg.solve(box_placement(0, 0, *picture.size), poses[0])
        return [_whole(picture.pixels, pose, picture.size, _box(picture, poses[0]))]
    return [aligned(picture, pose) for pose in poses]


def as_crop(picture: Picture) -> list[Face]:
    """The whole picture as one face, unless it is blank."""
    face = _whole(picture.pixels, None, picture.size, (0, 0, *picture.size))
    return [] if is_blank(face) else [face]


def face_in_box(picture: Picture, box: Box, detector: str) -> Face:
    """The face in a box from the caller's own detector: aligned by ours, or taken as a crop."""
    x, y, width, height = box
    scale = picture.pixels.shape[1] / picture.size[0]
    if detector != "none":
        for spread in (1.1, 0.85):  # detectors differ in how much of a head they box
            side = spread * scale * np.sqrt(width * height)
            guess = placement(scale * (x + width / 2), scale * (y + height / 2), side, side)
            pose = detector_named(detector).near(picture.pixels, guess)
            if pose is not None:
                return aligned(picture, pose, box)
    rows, columns = (
        slice(max(0, int(scale * start)), int(np.ceil(scale * (start + length))))
        for start, length in ((y, height), (x, width))
    )
    return _whole(picture.pixels[rows, columns], None, (width, height), box)


def aligned(picture: Picture, pose: Placement, box: Box | None = None) -> Face:
    """Cut out the face at a pose in `picture.pixels`."""
    chip = sample(picture.pixels, pose @ CHIP_REGION, CHIP_SIDE)
    return Face(chip, ALIGNED_POSE, False, picture.size, box or _box(picture, pose))


def is_blank(face: Face) -> bool:
    """Whether a chip is one shade, or noise on one shade."""
    fine = grey(face.chip)[::4, ::4].astype(np.float32)
    spread, coarse_spread = (cv2.meanStdDev(each)[1].item() for each in (fine, resized(fine, 4, 4)))
    return bool(coarse_spread <= 0.24 * spread)


def _whole(pixels: Pixels, pose: Placement | None, size: tuple[int, int], box: Box) -> Face:
    return Face(resized(pixels, CHIP_SIDE, CHIP_SIDE), pose, True, size, box)


def _box(picture: Picture, pose: Placement) -> Box:
    scale = picture.size[0] / picture.pixels.shape[1]
    centre, reach = scale * pose[:2, 2], scale * width_of(pose) / 2
    left, top = np.clip(np.round(centre - reach), 0, np.subtract(picture.size, 1))
    right, bottom = np.clip(np.round(centre + reach), (left + 1, top + 1), picture.size)
    return int(left), int(top), int(right - left), int(bottom - top)
