"""YuNet (Wu, Peng and Yu 2023). It finds small, turned and tilted faces, with five landmarks."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from facelda.faces.detector import Detection, Detector, working_copy
from facelda.faces.geometry import (
    Pixels,
    Transform,
    affine,
    angle_of,
    brightened,
    from_patch,
    sample,
    separation,
    similarity,
    width_of,
)

# The eyes, the tip of the nose and the corners of the mouth in ArcFace's 112 × 112 input.
ARCFACE = np.array([38.29 + 51.7j, 73.53 + 51.5j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.2j])
ARCFACE_REGION = affine(0, -0.079, 1.043, 1.043)  # that input, in the face plane
LANDMARKS = (((ARCFACE + 0.5 + 0.5j) / 112 - 0.5 - 0.5j) * ARCFACE_REGION[0, 0] - 0.079j).tolist()
MIRRORED = [1, 0, 2, 4, 3]

SMALLEST, LARGEST = 12, 260  # the faces that a scan sees well, in pixels
USUAL_SMALLEST, ACROSS = 24, 80  # pixels; faces across a large photo
FINER, FINER_FROM = 2, 1600  # for crowds, in photos of more pixels across
PADDED = 110  # pixels
ZOOM, ZOOM_SPAN = 64, 1.5  # pixels; face widths
PATCH, PATCH_SPAN = 96, 1.25
SMALL_FACE = 36  # pixels; a patch of ZOOM for these takes a seventh off the search of crowds
FAINT, FAINT_AREA = 0.1, 75_000
HINT, CANDIDATE, LEAST, CONFIRMED, FIRM, CLEAR, SURE = 0.3, 0.4, 0.5, 0.64, 0.8, 0.885, 0.915
WORSE = 0.02  # a second pass less sure by this is dropped: 21 points of verification on Yale B
ROLL_GAIN = 2.5  # landmarks show a third of a roll; texture names 5 points more of tilted LFW
RETRIES = 9, 16  # other scales, as narrowest faces across: 8 more faces in 100 on CMU
TURNED_SIDE = 384  # pixels, for the search on other sides


class Row(NamedTuple):
    """One of the network's answers, with points as x + iy."""

    centre: complex
    size: complex
    landmarks: Sequence[complex]
    confidence: float

    @classmethod
    def mean(cls, rows: Sequence["Row"]) -> "Row":
        centres, sizes, landmarks, confidences = zip(*rows, strict=True)
        points = [_mean(each) for each in zip(*landmarks, strict=True)]
        return cls(_mean(centres), _mean(sizes), points, _mean(confidences).real)

    def mirrored(self, width: int) -> "Row":
        centre, *points = (width - each.conjugate() for each in (self.centre, *self.landmarks))
        return Row(centre, self.size, [points[n] for n in MIRRORED], self.confidence)

    def detection(self, to_picture: Transform) -> Detection:
        transform = np.linalg.inv(similarity(self.landmarks, LANDMARKS))
        outline = affine(self.centre.real, self.centre.imag, self.size.real, self.size.imag)
        return Detection(to_picture @ transform, to_picture @ outline, self.confidence)


class YuNet(Detector):
    def __init__(self, weights: bytes) -> None:
        super().__init__()
        self._weights = np.frombuffer(weights, np.uint8)

    def smallest(self, pixels: Pixels) -> float:
        long = max(pixels.shape[:2])
        return float(max(long / ACROSS, min(USUAL_SMALLEST, long / 8)))

    def _persist(
        self, pixels: Pixels, smallest: float, candidates: list[Detection]
    ) -> list[Detection]:
        long = max(pixels.shape)
        # Small faces come in crowds, and at the limit of a scan a sixth of them are missed.
        is_crowd = any(
            width_of(each.outline) < 2 * smallest and each.confidence >= CONFIRMED
            for each in candidates
        )
        if is_crowd and long > FINER_FROM:
            smallest = min(smallest, max(smallest / FINER, long / (ACROSS * FINER)))
            candidates = self._scan(pixels, smallest)
        found = self._confirmed(pixels, candidates)
        for across in RETRIES:
            if len(found) < 2 and _best(found) < CLEAR:
                again = self._confirmed(pixels, self._scan(pixels, long / across))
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
            rows = self._detect(copy)
            count = (
                sum(row.confidence >= HINT for row in rows)
                + math.prod(copy.shape[:2]) // FAINT_AREA
            )
            hints += [row.detection(to_picture) for row in rows[:count]]
            if short <= LARGEST:
                break
            scale = 1 / 4
        zoomed = (each if each.confidence >= FIRM else self._zoomed(pixels, each) for each in hints)
        likely = [each for each in zoomed if each.confidence >= CANDIDATE]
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
        side = PATCH if width_of(guess) > SMALL_FACE else ZOOM
        region = guess @ affine(0, 0, PATCH_SPAN, PATCH_SPAN)
        patch = sample(pixels, region, side, black_border=True)
        both = self._detect(cv2.copyMakeBorder(patch, 0, 0, 0, side, cv2.BORDER_REFLECT))
        rows = [row if row.centre.real < side else row.mirrored(2 * side) for row in both]
        middle, reach = complex(side, side) / 2, 0.45 * side / PATCH_SPAN
        rows = [row for row in rows if row.confidence >= LEAST and abs(row.centre - middle) < reach]
        if not rows:
            return None
        found = Row.mean(rows).detection(from_patch(region, side))
        roll = angle_of(np.linalg.solve(guess, found.transform))
        return replace(
            found, transform=found.transform @ affine(0, 0, 1, 1, (ROLL_GAIN - 1) * roll)
        )

    def _detect(self, pixels: Pixels) -> list[Row]:
        code = cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR
        self._engine.setInputSize(pixels.shape[1::-1])
        found = self._engine.detect(cv2.cvtColor(brightened(pixels), code))[1]
        rows = []
        for *numbers, confidence in [] if found is None else found.tolist():
            corner, size, *landmarks = map(complex, numbers[::2], numbers[1::2])
            if math.isfinite(sum(numbers)) and min(size.real, size.imag) > 2:
                rows.append(Row(corner + size / 2, size, landmarks, confidence))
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


def _mean(points: Sequence[complex]) -> complex:
    return sum(points) / len(points)
