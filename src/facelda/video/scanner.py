"""Search for faces that no track expects. This is the costly step, so it is rationed."""

from dataclasses import dataclass
from itertools import cycle

import cv2
import numpy as np

from facelda.faces.detector import Detection, Detector, finest
from facelda.faces.geometry import Pixels, Transform, affine, grey, resized
from facelda.io.images.read import Picture

SMALLEST_SHARE = 1 / 15  # of a frame's shorter side
SCAN_EVERY = 0.18  # seconds
# Seconds between searches of the parts that stand still. A still scene takes a quarter of the time.
SWEEP_EVERY = 3.0
# Each scan's smallest face, as a multiple of the smallest wanted. Small faces are far off, and so
# stay in view longest. An empty scene that moves takes a quarter less time than with (1,).
SIZES = (1, 2, 2)
CELL, LEAST_CHANGE = 8, 10  # pixels; grey levels


@dataclass
class _Scanned:
    """The frame as it was when each part was last searched for one size."""

    small: Pixels
    swept: float


class Scanner:
    def __init__(self, smallest_face: float | None) -> None:
        self._smallest_face = smallest_face
        self._time = -np.inf
        self._sizes = cycle(SIZES)
        self._scanned: dict[int, _Scanned] = {}

    def scan(
        self, detector: Detector, picture: Picture, time: float, known: list[Transform]
    ) -> list[Detection]:
        """New faces in the part of the frame that has changed; none unless a scan is due."""
        if abs(time - self._time) < SCAN_EVERY:
            return []
        self._time, size, pixels = time, next(self._sizes), picture.pixels
        smallest = size * (self._smallest_face or SMALLEST_SHARE * min(picture.size))
        smallest *= pixels.shape[1] / picture.size[0]
        left, right = self._changed_columns(pixels, size, time)
        if left == right:
            return []
        least = finest(pixels) if self._smallest_face else detector.smallest(pixels)
        known = [affine(-left, 0, 1, 1) @ each for each in known]
        found = detector.find_new(pixels[:, left:right], max(smallest, least), known)
        return [each.moved(affine(left, 0, 1, 1)) for each in found]

    def _changed_columns(self, pixels: Pixels, size: int, time: float) -> tuple[int, int]:
        height, width = pixels.shape[:2]
        columns, rows = -(-width // CELL), -(-height // CELL)
        # Averaging a quarter of the pixels takes a fifth of the time, and removes enough noise.
        small = grey(resized(cv2.resize(pixels, (2 * columns, 2 * rows)), columns, rows))
        last = self._scanned.get(size)
        if not last or last.small.shape != small.shape or abs(time - last.swept) >= SWEEP_EVERY:
            self._scanned[size] = _Scanned(small, time)
            return 0, width
        changed = np.flatnonzero(cv2.absdiff(small, last.small).max(axis=0) > LEAST_CHANGE)
        if not len(changed):
            return 0, 0
        first, end, margin = int(changed[0]), int(changed[-1]) + 1, height // 10
        last.small[:, first:end] = small[:, first:end]
        return max(0, first * CELL - margin), min(width, end * CELL + margin)
