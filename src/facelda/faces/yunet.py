"""YuNet (Wu, Peng and Yu 2023). It finds small, turned and tilted faces, with five landmarks."""

import math
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from facelda.faces.detector import Detection, Detector, working_copy
from facelda.faces.geometry import (
    Pixels,
    Transform,
    affine,
    brightened,
    from_patch,
    sample,
    separation,
    turn,
    width_of,
)
from facelda.faces.landmarks import Landmarked

SMALLEST, LARGEST = 12, 260  # the faces that a scan sees well, in pixels
USUAL_SMALLEST, ACROSS = 24, 80  # pixels; faces across a large photo
FINER, FINER_FROM = 2, 1600  # for crowds, in photos of more pixels across
PADDED = 110  # pixels; a margin for smaller copies raises Yale B's own cosines from 0.65 to 0.68
ZOOM, ZOOM_SPAN = 64, 1.5  # pixels; face widths
PATCH, PATCH_SPAN = 96, 1.25  # at 64 pixels, 12 points fewer of CMU are nearest their own
RETRY_SHARE, RETRY_ACROSS = 0.8, 16  # a second, finer scan finds 20 more faces in 100 on CMU
TURNED_SIDE = 384  # pixels, for the search on other sides
ROLL_GAIN = 2.5  # landmarks show a third of a roll; texture names 5 points more of tilted LFW

# Confidences.
HINT, FIRM = 0.3, 0.8  # zooming in between these finds 6 more in 100 small faces on WIDER
# One fainter hint for so many pixels finds 8 more in 100 lone faces. Only a tiny face is so faint.
FAINT, FAINT_AREA, TINY = 0.1, 75_000, 16
LEAST, CONFIRMED = 0.5, 0.68  # for each pass, and for the mean of both
CLEAR, SURE = 0.885, 0.915  # turning a face between these gains 15 points on upside-down LFW
WORSE = 0.02  # a second pass less sure by this is dropped: 2 points on CFP, India and CMU


class YuNet(Detector):
    def __init__(self, weights: bytes) -> None:
        super().__init__()
        self._weights = np.frombuffer(weights, np.uint8)

    def smallest(self, pixels: Pixels) -> float:
        long = max(pixels.shape[:2])
        return float(max(long / ACROSS, min(USUAL_SMALLEST, long / 8)))

    def find(self, pixels: Pixels, smallest: float) -> list[Detection]:
        long, candidates = max(pixels.shape), self._scan(pixels, smallest)
        # Small faces come in crowds, and at the limit of a scan a sixth of them are missed.
        is_crowd = any(
            width_of(each.outline) < 2 * smallest and each.confidence >= CONFIRMED
            for each in candidates
        )
        if is_crowd and long > FINER_FROM:
            smallest = min(smallest, max(smallest / FINER, long / (ACROSS * FINER)))
            candidates = self._scan(pixels, smallest)
        found = self._confirmed(pixels, candidates)
        if len(found) < 2 and _best(found) < CLEAR:
            finer = min(RETRY_SHARE * smallest, long / RETRY_ACROSS)
            again = self._confirmed(pixels, self._scan(pixels, finer))
            found = max(found, again, key=_best)
        if _best(found) >= SURE:
            return found
        if _best(found) >= CLEAR:
            # Upside down, a face is often detected as an upright one, a little less surely.
            best = max(found, key=lambda each: each.confidence)
            turned = self._refined(pixels, best.transform @ affine(0, 0, 1, 1, math.pi))
            if not turned or turned.confidence < best.confidence - WORSE:
                return found
        scale = min(1, 2 * TURNED_SIDE / long)  # turning a large photo whole would be slow
        copy, _ = working_copy(pixels, scale, 0, cv2.BORDER_CONSTANT)
        coarse = scale * max(smallest, long * SMALLEST / TURNED_SIDE)
        confidence, quarters = max(
            (_best(self._confirmed(copy, self._scan_turned(copy, coarse, quarters)[:2])), quarters)
            for quarters in (1, 2, 3)
        )
        if confidence < max(CLEAR, _best(found) + 0.005):
            return found
        return self._confirmed(pixels, self._scan_turned(pixels, smallest, quarters))

    def _scan(self, pixels: Pixels, smallest: float) -> list[Detection]:
        scale, to_picture, copy = SMALLEST / smallest, np.eye(3), pixels
        hints: list[Detection] = []
        while True:
            short = min(copy.shape[:2]) * scale
            copy, back = working_copy(copy, scale, 16 * (short < PADDED), cv2.BORDER_CONSTANT)
            to_picture = to_picture @ back
            rows = sorted(self._detect(copy), key=lambda row: -row.confidence)
            faint = [row for row in rows if row.confidence < HINT and row.size.real < TINY]
            rows = [row for row in rows if row.confidence >= HINT]
            rows += faint[: math.prod(copy.shape[:2]) // FAINT_AREA]
            hints += [row.detection(to_picture) for row in rows]
            if short <= LARGEST:
                break
            scale = 1 / 4
        zoomed = (each if each.confidence >= FIRM else self._zoomed(pixels, each) for each in hints)
        likely = [each for each in zoomed if each.confidence >= LEAST]
        return sorted(likely, key=lambda each: -each.confidence)

    def _zoomed(self, pixels: Pixels, hint: Detection) -> Detection:
        """The surer of a hint and a scan of its surroundings at a better scale."""
        span = ZOOM_SPAN * width_of(hint.outline)
        region = affine(hint.outline[0, 2], hint.outline[1, 2], span, span)
        rows = self._detect(sample(pixels, region, ZOOM, black_border=True))
        found = [hint, *(row.detection(from_patch(region, ZOOM)) for row in rows)]
        same = (each for each in found if separation(hint.outline, each.outline) < 0.6)
        return max(same, key=lambda each: each.confidence)

    def _judged(self, candidate: Detection, refined: Detection | None) -> Detection | None:
        """The scan saw the face's surroundings, and may suffice alone."""
        second = refined.confidence if refined else LEAST
        if (candidate.confidence + second) / 2 < CONFIRMED:
            return None
        return refined if refined and second > candidate.confidence - WORSE else candidate

    def _detect_at(self, pixels: Pixels, guess: Transform) -> Detection | None:
        """The mean of the detections in a patch and its mirror image: 4 points on CFP."""
        region = guess @ affine(0, 0, PATCH_SPAN, PATCH_SPAN)
        patch = sample(pixels, region, PATCH, black_border=True)
        both = self._detect(cv2.copyMakeBorder(patch, 0, 0, 0, PATCH, cv2.BORDER_REFLECT))
        rows = [row if row.centre.real < PATCH else row.mirrored(2 * PATCH) for row in both]
        middle, reach = complex(PATCH, PATCH) / 2, 0.45 * PATCH / PATCH_SPAN
        rows = [row for row in rows if row.confidence >= LEAST and abs(row.centre - middle) < reach]
        if not rows:
            return None
        found = Landmarked.mean(rows).detection(from_patch(region, PATCH))
        more = (ROLL_GAIN - 1) * turn(guess, found.transform)
        return replace(found, transform=found.transform @ affine(0, 0, 1, 1, more))

    def _detect(self, pixels: Pixels) -> list[Landmarked]:
        code = cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR
        self._engine.setInputSize(pixels.shape[1::-1])
        found = self._engine.detect(cv2.cvtColor(brightened(pixels), code))[1]
        rows = []
        for *numbers, confidence in [] if found is None else found.tolist():
            corner, size, *landmarks = map(complex, numbers[::2], numbers[1::2])
            if math.isfinite(sum(numbers)) and min(size.real, size.imag) > 2:
                rows.append(Landmarked(corner + size / 2, size, landmarks, confidence))
        return rows

    def _load(self) -> Any:
        logging = cv2.utils.logging
        level = logging.setLogLevel(logging.LOG_LEVEL_ERROR)  # it warns of its own defaults
        try:
            return cv2.FaceDetectorYN.create(
                "onnx", self._weights, np.empty(0, np.uint8), (PATCH, PATCH), FAINT
            )
        finally:
            logging.setLogLevel(level)


def _best(found: list[Detection]) -> float:
    return max((each.confidence for each in found), default=0)
