"""YuNet (Wu, Peng and Yu 2023). It finds small, turned and tilted faces, with five landmarks."""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from facelda.faces.detector import Detection, Detector, working_copy
from facelda.faces.geometry import (
    Pixels,
    Transform,
    affine,
    box_region,
    brightened,
    sample,
    separation,
    similarity,
    width_of,
)

# The eyes, the tip of the nose and the corners of the mouth in ArcFace's 112 × 112 input.
ARCFACE = np.array([38.29 + 51.7j, 73.53 + 51.5j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.2j])
ARCFACE_REGION = affine(0, -0.079, 1.043, 1.043)  # that input, in the face plane
LANDMARKS = ((ARCFACE + 0.5 + 0.5j) / 112 - 0.5 - 0.5j) * ARCFACE_REGION[0, 0] - 0.079j
MIRRORED = [1, 0, 2, 4, 3]

SMALLEST, LARGEST = 10, 260  # the faces that a scan notices, in pixels
USUAL_SMALLEST, ACROSS, FINER = 20, 80, 2  # pixels; faces across a large photo; for crowds
PADDED = 110  # pixels
ZOOM, ZOOM_SPAN = 64, 1.9  # pixels; face widths
PATCH, PATCH_SPAN = 96, 1.25
HINT, CANDIDATE, LEAST, CONFIRMED, FIRM, CLEAR, SURE = 0.3, 0.4, 0.5, 0.65, 0.8, 0.885, 0.915
WORSE = 0.02  # a second pass less sure by this is dropped: 21 points of verification on Yale B
RETRIES = 10.5, 19.5  # other scales, as narrowest faces across: 8 more faces in 100 on CMU
TURNED_SIDE = 320  # pixels, for the search on other sides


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
        if is_crowd and long > ACROSS * USUAL_SMALLEST:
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
        scale = min(1, 3 * TURNED_SIDE / long)  # turning a large photo whole would be slow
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
            hints += [_detection(row).moved(to_picture) for row in self._detect(copy)]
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
        to_picture = region @ affine(-0.5, -0.5, 1 / ZOOM, 1 / ZOOM)
        rows = self._detect(sample(pixels, region, ZOOM, black_border=True))
        found = [hint, *(_detection(row).moved(to_picture) for row in rows)]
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
        rows = [*self._detect(patch), *map(_mirrored, self._detect(cv2.flip(patch, 1)))]
        middle = affine(PATCH / 2, PATCH / 2, PATCH / PATCH_SPAN, PATCH / PATCH_SPAN)
        rows = [row for row in rows if row[14] >= LEAST and separation(middle, box_region(*row[:4])) < 0.45]
        if not rows:
            return None
        found = _detection(np.mean(rows, axis=0))
        return found.moved(region @ affine(-0.5, -0.5, 1 / PATCH, 1 / PATCH))

    def _detect(self, pixels: Pixels) -> list[NDArray[Any]]:
        """Rows of a box, five landmarks and a confidence."""
        code = cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR
        self._engine.setInputSize(pixels.shape[1::-1])
        rows = self._engine.detect(cv2.cvtColor(brightened(pixels), code))[1]
        if rows is None:
            return []
        return [row for row in rows.astype(float) if np.isfinite(row).all() and row[2:4].min() > 2]

    def _load(self) -> Any:
        logging = cv2.utils.logging
        level = logging.setLogLevel(logging.LOG_LEVEL_ERROR)  # it warns of its own defaults
        try:
            return cv2.FaceDetectorYN.create(
                "onnx", self._weights, np.empty(0, np.uint8), (PATCH, PATCH), HINT
            )
        finally:
            logging.setLogLevel(level)


def _best(found: list[Detection]) -> float:
    return max((each.confidence for each in found), default=0)


def _detection(row: NDArray[Any]) -> Detection:
    landmarks = row[4:14:2] + 1j * row[5:14:2]
    transform = np.linalg.inv(similarity(landmarks, LANDMARKS))
    return Detection(transform, box_region(*row[:4]), float(row[14]))


def _mirrored(row: NDArray[Any]) -> NDArray[Any]:
    x, y, width, height = row[:4]
    landmarks = row[4:14].reshape(5, 2)[MIRRORED] * (-1, 1) + (PATCH, 0)
    return np.array([PATCH - x - width, y, width, height, *landmarks.ravel(), row[14]])
