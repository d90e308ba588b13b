"""OpenCV's Haar cascade. It needs no download, and finds faces that look at the camera."""

import math
from itertools import accumulate
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelda.errors import MissingDependencyError
from facelda.faces.detector import Detection, Detector, working_copy
from facelda.faces.geometry import (
    Pixels,
    Transform,
    affine,
    box_region,
    brightened,
    from_patch,
    grey,
    sample,
    width_of,
)

WINDOW = 20  # pixels
PATCH, PATCH_SPAN = 96, 1.6  # pixels; face widths
LEAST_VOTES = 9  # with 14, 8 fewer faces in 100 are found on Yale B
SURE = 0.7  # 21 votes; a face on its side needs them, as four searches find more patterns
FACE_PER_BOX = 1.06  # the side of the face plane's square
TILT = math.radians(22)  # without this search, no face tilted by 28° is found
TILTS = (0.15, -0.15, 0.3, -0.3)  # radians; they reject 7 of 7 flowers, and 2 of 260 faces of LFW
# Searching pictures up to these sizes differently finds 2 and 12 more faces in 100 on Yale B.
SMALL_SIDE, PORTRAIT_SIDE = 200, 400


class Haar(Detector):
    def smallest(self, pixels: Pixels) -> float:
        short, long = sorted(pixels.shape[:2])
        return max(_finest(pixels), short / 4.5 if long <= PORTRAIT_SIDE else 0)

    def find(self, pixels: Pixels, smallest: float) -> list[Detection]:
        found = self._confirmed(pixels, self._scan(pixels, smallest))
        is_small = max(pixels.shape) <= SMALL_SIDE
        if not found and not is_small:
            found = self._confirmed(pixels, self._scan_tilted(pixels))
        if not found:
            # A finer scan finds 13 more faces in 100 on Yale B. At the finest size it is slow.
            finest = _finest(pixels)
            least = finest if smallest > finest else max(finest, min(pixels.shape[:2]) / 8)
            found = self._confirmed(pixels, self._scan(pixels, least, finely=True))
        if not found and not is_small:
            least = max(smallest, min(pixels.shape[:2]) / 8)
            turned = [
                self._confirmed(pixels, self._scan_turned(pixels, least, q)) for q in (1, 2, 3)
            ]
            sure = [[face for face in each if face.confidence >= SURE] for each in turned]
            found = max(sure, key=lambda each: sum(face.confidence for face in each))
        return found

    def _confirmed(self, pixels: Pixels, candidates: list[Detection]) -> list[Detection]:
        return [
            each for each in super()._confirmed(pixels, candidates) if self._is_face(pixels, each)
        ]

    def _is_face(self, pixels: Pixels, found: Detection) -> bool:
        """A weak, small find must recur at two tilts, as a pattern seldom does."""
        if found.confidence >= SURE or 2 * width_of(found.transform) > min(pixels.shape[:2]):
            return True
        guesses = (found.transform @ affine(0, 0, 1, 1, tilt) for tilt in TILTS)
        recurs = (self._detect_at(pixels, each, LEAST_VOTES) is not None for each in guesses)
        return 2 in accumulate(map(int, recurs))

    def _scan(self, pixels: Pixels, smallest: float, finely: bool = False) -> list[Detection]:
        # Up to twice its window the cascade steps by two pixels, and from there by one.
        scale = min((2 if finely else 1) * WINDOW / smallest, 2)
        is_small = max(pixels.shape) <= (PORTRAIT_SIDE if finely else SMALL_SIDE)
        # A wide margin finds 59 more faces in 100 on Yale B, whose faces touch the edge.
        pad = round(min(pixels.shape[:2]) * scale * (0.3 if is_small else 0.05))
        copy, to_picture = working_copy(grey(pixels), scale, pad, cv2.BORDER_REPLICATE)
        copy = brightened(copy)
        least = round(smallest * scale)
        if finely:  # in the mirror image, it finds 3 more in 100 on Yale B
            copy = cv2.flip(copy, 1)
            to_picture = to_picture @ affine(copy.shape[1], 0, -1, 1)
        boxes = self._windows(copy, 1.12 if finely else 1.3, minSize=(least, least))
        # Grouping drops a lone box, which in the coarse scan is worth a second pass.
        groups = cv2.groupRectangles(boxes if finely else 2 * boxes, 1, 0.3)[0]
        flip = affine(0, 0, -1 if finely else 1, 1)
        guesses = [to_picture @ box_region(*box) @ flip for box in groups]
        return [Detection(each, each) for each in sorted(guesses, key=width_of, reverse=True)]

    def _scan_tilted(self, pixels: Pixels) -> list[Detection]:
        """Look for a large face in copies turned a little each way."""
        height, width = pixels.shape[:2]
        span, side = max(width, height), 240
        candidates: list[Detection] = []
        for angle in (-TILT, TILT):
            region = affine(width / 2, height / 2, span, span, angle)
            found = self._scan(sample(pixels, region, side), side / 6)
            candidates += [each.moved(from_patch(region, side)) for each in found]
        return candidates

    def _detect_at(
        self, pixels: Pixels, guess: Transform, enough: int = 2 * LEAST_VOTES
    ) -> Detection | None:
        region = guess @ affine(0, 0, PATCH_SPAN, PATCH_SPAN)
        patch = brightened(grey(sample(pixels, region, PATCH)))
        votes = self._votes(patch)
        if 0 < len(votes) < enough:  # the mirror image finds 11 more faces in 100 on Yale B
            votes = np.vstack([votes, self._votes(cv2.flip(patch, 1)) * (-1, 1, 1)])
        if len(votes) < LEAST_VOTES:
            return None
        x, y, side = votes.mean(axis=0)
        transform = region @ affine(x, y, FACE_PER_BOX * side, FACE_PER_BOX * side)
        return Detection(transform, transform, len(votes) / (len(votes) + LEAST_VOTES))

    def _votes(self, patch: Pixels) -> Pixels:
        """The centre and side of each window that fires, in patch widths from the middle."""
        boxes = self._windows(patch, 1.1, minSize=(46, 46), maxSize=(84, 84))
        x, y, side, _ = np.reshape(boxes, (-1, 4)).T / PATCH
        return np.stack([x + side / 2 - 0.5, y + side / 2 - 0.5, side], axis=1)

    def _windows(self, pixels: Pixels, step: float, **limits: tuple[int, int]) -> list[list[int]]:
        """The boxes in which the cascade fires; sorted, as its threads find them in any order."""
        boxes = self._engine.detectMultiScale(pixels, step, 0, **limits)
        return sorted(np.reshape(boxes, (-1, 4)).tolist())

    def _load(self) -> Any:
        folder = getattr(getattr(cv2, "data", None), "haarcascades", "")
        cascade = Path(folder) / "haarcascade_frontalface_alt2.xml"
        if not hasattr(cv2, "CascadeClassifier") or not cascade.is_file():
            raise MissingDependencyError(
                "This OpenCV has no Haar cascades; its wheels overwrite each other. Uninstall "
                "every opencv-* package, then run `pip install opencv-contrib-python-headless`."
            )
        # From memory, as on Windows OpenCV cannot open a path with letters beyond ASCII.
        flags = cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY
        storage = cv2.FileStorage(cascade.read_text("utf-8"), flags)
        classifier = cv2.CascadeClassifier()
        classifier.read(storage.getFirstTopLevelNode())
        return classifier


def _finest(pixels: Pixels) -> float:
    short, long = sorted(pixels.shape[:2])
    return float(max(long / 60, min(36, short / 3)))
