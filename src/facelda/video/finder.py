"""Find the faces in a frame: cheaply where they are expected, and everywhere now and then."""

from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate

import numpy as np

from facelda.faces.detect import THUMBNAIL_SIDE, Detector, detector_named, resolve_detector
from facelda.faces.faces import (
    CHIP_SIDE,
    Face,
    aligned,
    as_crop,
)
from facelda.faces.geometry import (
    Box,
    Placement,
    box_placement,
    placement,
    resized,
    sample,
    separation,
)
from facelda.io.images.read import Picture
from facelda.recognition.gallery import Gallery
from facelda.subspace.arrays import Floats
from facelda.video.scanner import Scanner

TILTS = (0.15, -0.15, 0.3, -0.3)  # radians
SAME_SPOT = 0.4  # face widths


@dataclass(frozen=True, eq=False)
class Look:
    """One face in one frame: its pose in the picture, and its descriptor."""

    time: float
    pose: Placement
    face: Face
    row: Floats

    @property
    def box(self) -> Box:
        return self.face.box


def is_clear(pose: Placement, others: list[Placement]) -> bool:
    return all(separation(other, pose) > SAME_SPOT for other in others)


class Finder:
    def __init__(self, smallest_face: float | None) -> None:
        self._scanner = Scanner(smallest_face)

    def looks(
        self,
        gallery: Gallery,
        picture: Picture,
        time: float,
        guesses: list[Placement],
        known: list[Placement],
    ) -> list[Look]:
        """The faces at `guesses`, and any new ones if a scan is due; none at the `known` poses."""
        if _is_crop(gallery, picture.size):
            faces = [] if known else as_crop(picture)
            poses = [box_placement(*face.box) for face in faces]
        else:
            poses = self._poses(_detector_for(gallery), picture, time, guesses, known)
            faces = [_cut(gallery, picture, pose) for pose in poses]
        found = zip(poses, faces, gallery.describe(faces), strict=True)
        return [Look(time, pose, face, row) for pose, face, row in found]

    def _poses(
        self,
        detector: Detector,
        picture: Picture,
        time: float,
        guesses: list[Placement],
        known: list[Placement],
    ) -> list[Placement]:
        poses = list(known)
        for guess in guesses:
            pose = detector.near(picture.pixels, guess) if is_clear(guess, poses) else None
            if pose is not None and is_clear(pose, poses):
                poses.append(pose)
        for pose in self._scanner.scan(detector, picture, time):
            if is_clear(pose, poses) and _bears_tilting(detector, picture, pose):
                poses.append(pose)
        return poses[len(known) :]


def _bears_tilting(detector: Detector, picture: Picture, pose: Placement) -> bool:
    """A face is found at several angles; a pattern on a wall seldom at more than one."""
    finds = (detector.near(picture.pixels, pose @ placement(0, 0, 1, 1, tilt)) for tilt in TILTS)
    return 2 in accumulate(int(find is not None) for find in finds)


def _is_crop(gallery: Gallery, size: tuple[int, int]) -> bool:
    framing = gallery.framing
    is_like_one = size == framing.crop_size or max(size) <= THUMBNAIL_SIDE
    return framing.skips_detection(size) and is_like_one


def _detector_for(gallery: Gallery) -> Detector:
    name = gallery.settings.detector
    return _stand_in(gallery)[0] if name == "none" else detector_named(name)


def _cut(gallery: Gallery, picture: Picture, pose: Placement) -> Face:
    face = aligned(picture, pose)
    if gallery.settings.detector != "none":
        return face
    crop = sample(picture.pixels, pose @ np.linalg.inv(_stand_in(gallery)[1]), CHIP_SIDE)
    size = gallery.framing.crop_size or face.size
    return replace(face, chip=crop, pose=None, is_whole=True, size=size)


@lru_cache(maxsize=1)
def _stand_in(gallery: Gallery) -> tuple[Detector, Placement]:
    """For a model without a detector: one to use, and where it sees faces in the model's crops."""
    detector, poses = detector_named(resolve_detector("auto")), []
    for photo in gallery.photos[:: len(gallery.photos) // 24 + 1]:
        width, height = CHIP_SIDE, round(CHIP_SIDE * photo.face.size[1] / photo.face.size[0])
        found = detector.find(resized(photo.face.chip, width, max(1, height)))
        poses += [np.linalg.solve(box_placement(0, 0, width, height), pose) for pose in found[:1]]
    return detector, np.median(poses, axis=0) if poses else gallery.framing.crop_pose
