"""From a picture to its faces."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from facelda.errors import ParameterError
from facelda.faces.detector import Detection, Detector, finest
from facelda.faces.face import Face, crop_of
from facelda.faces.geometry import Box, Size, affine, area_of, separation
from facelda.faces.haar import Haar
from facelda.faces.yunet import YuNet
from facelda.io.images.read import Picture
from facelda.io.weights import YUNET, is_present, locate, models_folder, read_verified

DETECTORS = ("yunet", "haar", "none")

Boxes = Iterable[Iterable[float]]


@dataclass(frozen=True)
class Finder:
    """
    Attributes:
        name: one of DETECTORS. With "none", each picture is one face, which is still aligned.
        needs_landmarks: faces are aligned by YuNet, whichever detector finds them.
    """

    name: str
    needs_landmarks: bool

    @cached_property
    def detector(self) -> Detector:
        name = self.name
        if name == "none":
            name = "yunet" if self.needs_landmarks else resolve_detector("auto")
        return _haar() if name == "haar" else _yunet(models_folder())

    @cached_property
    def aligner(self) -> Detector:
        return _yunet(models_folder()) if self.needs_landmarks else self.detector

    def faces(self, picture: Picture, smallest: float | None = None) -> list[Face]:
        """Largest first; `smallest` is a width in the photo's own pixels.

        A small picture in which no face is detected comes back whole, unless it is blank.
        """
        found = self._detections(picture, smallest)
        if self.name == "none":
            found = found[:1]
        main = found[0] if found else None
        if len(found) < 2 and crop_of(picture, main).is_plausible:
            faces = [Face.whole(picture, main and self._aligned(picture, main))]
        else:
            faces = [self.face_at(picture, detection) for detection in found]
        if self.name == "none":
            faces = [
                replace(f, box=(0, 0, *picture.size)) for f in faces or [Face.whole(picture, None)]
            ]
        return [face for face in faces if face.is_detected or not face.is_blank]

    def _detections(self, picture: Picture, smallest: float | None) -> list[Detection]:
        pixels = picture.pixels
        if smallest is None:
            return self.detector.find(pixels, self.detector.smallest(pixels))
        smallest *= pixels.shape[1] / picture.size[0]
        found = self.detector.find(pixels, max(smallest, finest(pixels)))
        return [each for each in found if math.sqrt(area_of(each.outline)) >= smallest]

    def face_at(self, picture: Picture, detection: Detection) -> Face:
        return Face.at(picture, self._aligned(picture, detection))

    def face_in_box(self, picture: Picture, box: Box) -> Face:
        """The face in a box from the caller's own detector."""
        x, y, width, height = box
        scale = picture.pixels.shape[1] / picture.size[0]
        for spread in (1.1, 0.85):  # detectors differ in how much of a head they box
            side = spread * scale * math.sqrt(width * height)
            guess = affine(scale * (x + width / 2), scale * (y + height / 2), side, side)
            if detection := self.detector.near(picture.pixels, guess):
                return replace(self.face_at(picture, detection), box=box)
        return replace(Face.whole(part_of(picture, box), None), box=box)

    def realigned(self, face: Face) -> Face:
        """A stored face, detected again in its own chip."""
        height, width = face.chip.shape[:2]
        found = None if face.crop else self.aligner.near(face.chip, face.transform)
        if found is None:
            finds = self.aligner.find(face.chip, self.aligner.smallest(face.chip))
            middle = affine(width / 2, height / 2, 1, 1)
            found = min(finds, key=lambda each: separation(middle, each.transform), default=None)
        return replace(face, transform=found.transform, is_detected=True) if found else face

    def _aligned(self, picture: Picture, detection: Detection) -> Detection:
        if self.aligner is self.detector:
            return detection
        return self.aligner.near(picture.pixels, detection.transform) or detection


_haar = cache(Haar)


@cache
def _yunet(folder: Path) -> YuNet:
    """One for each weights folder, so that no photo waits for the disk."""
    return YuNet(read_verified(locate(YUNET), YUNET))


def resolve_detector(name: str) -> str:
    if name == "auto":
        return "yunet" if is_present(YUNET) else "haar"
    if name not in DETECTORS:
        raise ParameterError(f"detector={name!r} must be 'auto', 'yunet', 'haar' or 'none'.")
    return name


def part_of(picture: Picture, box: Box) -> Picture:
    x, y, width, height = box
    scale = picture.pixels.shape[1] / picture.size[0]
    rows, columns = (
        slice(max(0, int(scale * start)), math.ceil(scale * (start + length)))
        for start, length in ((y, height), (x, width))
    )
    return Picture(picture.pixels[rows, columns], (width, height))


def checked_boxes(boxes: Boxes, size: Size) -> list[Box]:
    try:
        rows = [
            (round(float(x)), round(float(y)), round(float(w)), round(float(h)))
            for x, y, w, h in boxes
        ]
    except (TypeError, ValueError, OverflowError):
        raise ParameterError("Give each box as (x, y, width, height).") from None
    for x, y, width, height in rows:
        overlaps = -width < x < size[0] and -height < y < size[1]
        if not overlaps or not 0 < min(width, height) <= max(width, height) <= 4 * np.max(size):
            raise ParameterError(
                f"The box {(x, y, width, height)} is not in the {size[0]} × {size[1]} photo; "
                "give it as (x, y, width, height)."
            )
    return rows
