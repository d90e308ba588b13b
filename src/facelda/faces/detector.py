"""What the detectors share.

Each scans a reduced copy of a picture, and then detects every candidate again in a small, levelled
patch. That second pass drops false finds, and aligns a face alike at any size.
"""

import math
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import cv2

from facelda.faces.geometry import Pixels, Transform, affine, area_of, separation, turn, width_of

# Passes after the first gain 2 points on CFP, and on tilted LFW.
MOST_PASSES, SETTLED_ANGLE, SETTLED_SIZE = 4, math.radians(10), 0.15
SAME_SPOT = 0.4  # face widths
FINEST, MOST_ACROSS = 8, 270  # pixels; faces. A finer search would take gigabytes.

_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class Detection:
    """
    Attributes:
        transform: from the face plane to the picture.
        outline: the region that the face fills.
        confidence: from 0 to 1.
    """

    transform: Transform
    outline: Transform
    confidence: float = 1.0

    def moved(self, change: Transform) -> "Detection":
        return Detection(change @ self.transform, change @ self.outline, self.confidence)


class Detector(ABC):
    """Safe to share between threads: each gets its own OpenCV object."""

    def __init__(self) -> None:
        self._local = threading.local()

    @abstractmethod
    def smallest(self, pixels: Pixels) -> float:
        """The width of the narrowest face that is sought by default."""

    @abstractmethod
    def find(self, pixels: Pixels, smallest: float) -> list[Detection]:
        """The faces about `smallest` pixels wide or more, largest first.

        A picture that shows no clear face is searched again, also on its sides and upside down.
        """

    def find_new(self, pixels: Pixels, smallest: float, known: list[Transform]) -> list[Detection]:
        """The same in one scan, as for a video's frame, and without the faces that are known."""
        candidates = self._scan(pixels, smallest)
        return self._confirmed(pixels, [c for c in candidates if is_clear(c.transform, known)])

    def near(self, pixels: Pixels, guess: Transform) -> Detection | None:
        """The face at about this place, size and angle, if there is one."""
        found = self._refined(pixels, guess)
        return found and self._judged(found, found)

    def _refined(self, pixels: Pixels, guess: Transform) -> Detection | None:
        # A detection is drawn towards its guess, so one that moved far is made again.
        found = None
        for _ in range(MOST_PASSES):
            if (again := self._detect_at(pixels, guess)) is None:
                break
            found, growth = again, width_of(again.transform) / width_of(guess) - 1
            if abs(turn(guess, again.transform)) < SETTLED_ANGLE and abs(growth) < SETTLED_SIZE:
                break
            guess = again.transform
        return found

    def _confirmed(self, pixels: Pixels, candidates: list[Detection]) -> list[Detection]:
        found: list[Detection] = []
        for candidate in candidates:
            taken = [each.outline for each in found]
            if is_clear(candidate.outline, taken):
                face = self._judged(candidate, self._refined(pixels, candidate.transform))
                if face and is_clear(face.outline, taken):
                    found.append(face)
        return sorted(found, key=lambda each: -area_of(each.outline))

    def _judged(self, candidate: Detection, refined: Detection | None) -> Detection | None:
        """The face, if both passes together make it one."""
        return refined

    def _scan_turned(self, pixels: Pixels, smallest: float, quarters: int) -> list[Detection]:
        """Scan the picture turned anticlockwise by so many right angles."""
        code = cv2.ROTATE_90_COUNTERCLOCKWISE, cv2.ROTATE_180, cv2.ROTATE_90_CLOCKWISE
        turned = cv2.rotate(pixels, code[quarters - 1])
        back = affine(pixels.shape[1] / 2, pixels.shape[0] / 2, 1, 1, quarters * math.pi / 2)
        back = back @ affine(-turned.shape[1] / 2, -turned.shape[0] / 2, 1, 1)
        return [each.moved(back) for each in self._scan(turned, smallest)]

    @property
    def _engine(self) -> Any:
        if not hasattr(self._local, "engine"):
            with _loading:
                self._local.engine = self._load()
        return self._local.engine

    @abstractmethod
    def _scan(self, pixels: Pixels, smallest: float) -> list[Detection]:
        """Candidates, the likeliest first."""

    @abstractmethod
    def _detect_at(self, pixels: Pixels, guess: Transform) -> Detection | None: ...

    @abstractmethod
    def _load(self) -> Any: ...


def finest(pixels: Pixels) -> float:
    """The narrowest face that may be asked for."""
    return float(max(FINEST, max(pixels.shape) / MOST_ACROSS))


def is_clear(transform: Transform, others: list[Transform]) -> bool:
    return all(separation(other, transform) > SAME_SPOT for other in others)


def working_copy(pixels: Pixels, scale: float, pad: int, border: int) -> tuple[Pixels, Transform]:
    """A scaled copy and its transform to the picture. Padding shows faces that touch the edge."""
    height, width = pixels.shape[:2]
    columns, rows = max(1, round(width * scale)), max(1, round(height * scale))
    # Halving and then interpolating hardly aliases, and takes a sixth of INTER_AREA's time.
    while pixels.shape[1] > 2 * columns and pixels.shape[0] > 2 * rows:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    copy = cv2.copyMakeBorder(cv2.resize(pixels, (columns, rows)), pad, pad, pad, pad, border)
    return copy, affine(-pad / scale, -pad / scale, 1 / scale, 1 / scale)
