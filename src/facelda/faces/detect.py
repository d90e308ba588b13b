"""Find the poses of the faces in a picture, with OpenCV's Haar cascade or with YuNet.

Both scan a reduced copy, then look again at each find in a small patch. The second look weeds
out false finds, and aligns a face alike whatever the size of the picture it came from.
"""

import threading
from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from facelda.errors import MissingDependencyError, ParameterError
from facelda.faces.geometry import (
    Pixels,
    Placement,
    angle_of,
    box_placement,
    grey,
    placement,
    resized,
    sample,
    separation,
    width_of,
)
from facelda.io.weights import YUNET, is_present, locate

SMALLEST_FACE = 36  # pixels
MOST_FACES_ACROSS = 60
PORTRAIT_SIDE = 400  # a picture this small is searched for large faces first
THUMBNAIL_SIDE = 200
TILT = np.radians(22)
MOST_LOOKS, SETTLED_ANGLE, SETTLED_SIZE = 4, np.radians(3), 0.12

_loading = threading.Lock()


class Detector(ABC):
    """Safe to share between threads: each gets its own OpenCV object."""

    def __init__(self) -> None:
        self._local = threading.local()

    def find(self, pixels: Pixels, *, smallest: float = 0, persist: bool = True) -> list[Placement]:
        """The poses of the faces at least `smallest` pixels wide, largest first.

        With `persist`, a picture that shows no such face is searched again: tilted, and finely.
        """
        short, long = sorted(pixels.shape[:2])
        finest = max(long / MOST_FACES_ACROSS, min(SMALLEST_FACE, short / 3))
        usual = max(finest, smallest, short / 4.5 if long <= PORTRAIT_SIDE else 0)
        poses = self._confirmed(pixels, self._scan(pixels, usual, finely=False))
        if poses or not persist:
            return poses
        if long > THUMBNAIL_SIDE:
            poses = self._confirmed(pixels, self._scan_tilted(pixels))
        # A scan at the finest size is the slow one, and is not worth making twice.
        least = finest if usual > finest else max(finest, short / 8)
        return poses or self._confirmed(pixels, self._scan(pixels, least, finely=True))

    def near(self, pixels: Pixels, guess: Placement) -> Placement | None:
        """The pose of the face at about this place and size, if there is one."""
        # A look is drawn towards its guess, so one that moved far is taken again.
        found = None
        for _ in range(MOST_LOOKS):
            pose = self._look(pixels, guess)
            if pose is None:
                break
            found, change = pose, np.linalg.solve(guess, pose)
            if abs(angle_of(change)) < SETTLED_ANGLE and abs(width_of(change) - 1) < SETTLED_SIZE:
                break
            guess = pose
        return found

    def _scan_tilted(self, pixels: Pixels) -> list[Placement]:
        """Look for a large face in copies turned each way."""
        height, width = pixels.shape[:2]
        span, side = max(width, height), 240
        guesses: list[Placement] = []
        for angle in (-TILT, TILT):
            region = placement(width / 2, height / 2, span, span, angle)
            found = self._scan(sample(pixels, region, side), side / 6, finely=False)
            guesses += [region @ placement(-0.5, -0.5, 1 / side, 1 / side) @ pose for pose in found]
        return guesses

    def _confirmed(self, pixels: Pixels, guesses: list[Placement]) -> list[Placement]:
        poses: list[Placement] = []
        for guess in sorted(guesses, key=width_of, reverse=True):
            if all(separation(pose, guess) > 0.45 for pose in poses):
                pose = self.near(pixels, guess)
                if pose is not None:
                    poses.append(pose)
        return sorted(poses, key=width_of, reverse=True)

    @property
    def _engine(self) -> Any:
        if not hasattr(self._local, "engine"):
            with _loading:
                self._local.engine = self._load()
        return self._local.engine

    @abstractmethod
    def _look(self, pixels: Pixels, guess: Placement) -> Placement | None: ...

    @abstractmethod
    def _scan(self, pixels: Pixels, smallest: float, finely: bool) -> list[Placement]: ...

    @abstractmethod
    def _load(self) -> Any: ...


class Haar(Detector):
    """Needs no download. Finds faces that look at the camera, and seldom levels them."""

    WINDOW = 20
    PATCH, PATCH_SPAN = 96, 1.6
    LEAST_VOTES = 9
    FACE_PER_BOX = 1.06

    def _load(self) -> Any:
        folder = getattr(getattr(cv2, "data", None), "haarcascades", "")
        cascade = Path(folder) / "haarcascade_frontalface_alt2.xml"
        if not hasattr(cv2, "CascadeClassifier") or not cascade.is_file():
            raise MissingDependencyError(
                "This OpenCV has no Haar cascades; its wheels overwrite each other. Uninstall "
                "every opencv-* package, then run `pip install opencv-contrib-python-headless`."
            )
        return cv2.CascadeClassifier(str(cascade))

    def _scan(self, pixels: Pixels, smallest: float, finely: bool) -> list[Placement]:
        # Up to twice its window the cascade steps by two pixels, and from there by one.
        scale = min((2 if finely else 1) * self.WINDOW / smallest, 2)
        is_small = max(pixels.shape) <= (PORTRAIT_SIDE if finely else THUMBNAIL_SIDE)
        copy, to_picture = _working_copy(grey(pixels), scale, margin=0.3 if is_small else 0.05)
        least = round(smallest * scale)
        if finely:  # what the cascade missed one way round, it often sees the other
            copy = cv2.flip(copy, 1)
            to_picture = to_picture @ placement(copy.shape[1], 0, -1, 1)
        step = 1.12 if finely else 1.3
        boxes = self._windows(copy, step, minSize=(least, least))
        # Grouping drops a lone box, which in the coarse scan is worth a second look.
        groups = cv2.groupRectangles(boxes if finely else 2 * boxes, 1, 0.3)[0]
        flip = placement(0, 0, -1 if finely else 1, 1)
        return [to_picture @ box_placement(*box) @ flip for box in groups]

    def _look(self, pixels: Pixels, guess: Placement) -> Placement | None:
        region = guess @ placement(0, 0, self.PATCH_SPAN, self.PATCH_SPAN)
        patch = grey(sample(pixels, region, self.PATCH))
        votes = self._votes(patch)
        if 0 < len(votes) < 2 * self.LEAST_VOTES:
            votes = np.vstack([votes, self._votes(cv2.flip(patch, 1)) * (-1, 1, 1)])
        if len(votes) < self.LEAST_VOTES:
            return None
        x, y, side = votes.mean(axis=0)
        return region @ placement(x, y, self.FACE_PER_BOX * side, self.FACE_PER_BOX * side)

    def _votes(self, patch: Pixels) -> Pixels:
        """The centre and side of each window that fires, in patch widths from the middle."""
        boxes = self._windows(patch, 1.1, minSize=(46, 46), maxSize=(84, 84))
        x, y, side, _ = np.reshape(boxes, (-1, 4)).T / self.PATCH
        return np.stack([x + side / 2 - 0.5, y + side / 2 - 0.5, side], axis=1)

    def _windows(self, pixels: Pixels, step: float, **limits: tuple[int, int]) -> list[list[int]]:
        """The boxes in which the cascade fires; sorted, as its threads find them in any order."""
        boxes = self._engine.detectMultiScale(pixels, step, 0, **limits)
        return sorted(np.reshape(boxes, (-1, 4)).tolist())


class YuNet(Detector):
    """Needs `facelda download yunet`. Finds turned and tilted faces, and levels them."""

    # The eyes, the tip of the nose and the corners of the mouth in the face plane, as x + iy.
    LANDMARKS = np.array([-0.18 - 0.108j, 0.18 - 0.108j, 0.09j, -0.15 + 0.247j, 0.15 + 0.247j])
    BOX_AREA = 0.77
    SMALLEST, LARGEST = 16, 260  # the faces it sees well, in pixels
    PATCH, PATCH_SPAN = 128, 1.8
    LEAST_CONFIDENCE = 0.7

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self._weights = np.fromfile(weights, np.uint8)

    def _load(self) -> Any:
        logging = cv2.utils.logging
        level = logging.setLogLevel(logging.LOG_LEVEL_ERROR)  # it warns of its own defaults
        try:
            return cv2.FaceDetectorYN.create(
                "onnx", self._weights, np.empty(0, np.uint8), (self.PATCH, self.PATCH), 0.5
            )
        finally:
            logging.setLogLevel(level)

    def _scan(self, pixels: Pixels, smallest: float, finely: bool) -> list[Placement]:
        scale = min((1.5 if finely else 1) * self.SMALLEST / smallest, 2)
        guesses: list[Placement] = []
        while True:
            copy, to_picture = _working_copy(pixels, scale, margin=0)
            guesses += [to_picture @ pose for pose, _ in self._detect(copy)]
            if min(copy.shape[:2]) <= self.LARGEST:
                return guesses
            scale /= 4

    def _look(self, pixels: Pixels, guess: Placement) -> Placement | None:
        region = guess @ placement(0, 0, self.PATCH_SPAN, self.PATCH_SPAN)
        to_picture = region @ placement(-0.5, -0.5, 1 / self.PATCH, 1 / self.PATCH)
        for pose, confidence in self._detect(sample(pixels, region, self.PATCH)):
            found = to_picture @ pose
            if confidence >= self.LEAST_CONFIDENCE and separation(guess, found) < 0.4:
                return found
        return None

    def _detect(self, pixels: Pixels) -> list[tuple[Placement, float]]:
        # Grey always, so that a face is aligned alike whichever way its photo was read.
        pixels = cv2.cvtColor(grey(pixels), cv2.COLOR_GRAY2BGR)
        self._engine.setInputSize(pixels.shape[1::-1])
        rows = self._engine.detect(pixels)[1]
        sound = (
            [] if rows is None else [r for r in rows if np.isfinite(r).all() and r[2:4].min() > 2]
        )
        return [(self._pose(row.astype(float)), float(row[14])) for row in sound]

    def _pose(self, row: Pixels) -> Placement:
        """Fit the landmarks by least squares. A turned head crowds them, so the box helps size."""
        points = row[4:14:2] + 1j * row[5:14:2]
        model = self.LANDMARKS - self.LANDMARKS.mean()
        axis = np.vdot(model, points) / np.vdot(model, model)
        centre = points.mean() - axis * self.LANDMARKS.mean()
        side = np.sqrt(max(abs(axis), 1) * np.sqrt(row[2] * row[3] / self.BOX_AREA))
        return placement(centre.real, centre.imag, side, side, float(np.angle(axis)))


def _working_copy(pixels: Pixels, scale: float, margin: float) -> tuple[Pixels, Placement]:
    """A scaled copy and its place in the picture. A margin shows faces that touch the edge."""
    height, width = pixels.shape[:2]
    columns, rows = max(1, round(width * scale)), max(1, round(height * scale))
    copy = resized(pixels, columns, rows)
    pad = round(min(columns, rows) * margin)
    copy = cv2.copyMakeBorder(copy, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
    return copy, placement(-pad / scale, -pad / scale, 1 / scale, 1 / scale)


DETECTORS = ("haar", "yunet")
_haar, _yunet = cache(Haar), cache(YuNet)


def detector_named(name: str) -> Detector:
    return _haar() if name == "haar" else _yunet(locate(YUNET))


def resolve_detector(name: str) -> str:
    if name == "auto":
        return "yunet" if is_present(YUNET) else "haar"
    if name not in (*DETECTORS, "none"):
        raise ParameterError(f"detector={name!r} must be 'auto', 'yunet', 'haar' or 'none'.")
    return name
