"""Which part of a face a model looks at.

People who bring face crops have aligned them already, often better than a detector could, so
such a model looks at each crop whole, and cuts other photos to match. A model of ordinary photos
looks at one window on the aligned face.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelda.faces.detect import THUMBNAIL_SIDE
from facelda.faces.faces import CROP_FILL, Face
from facelda.faces.geometry import Placement, placement, separation, width_of

FACE_WINDOW = placement(0, -0.08, 0.8, 1.1)
WHOLE_CHIP = np.eye(3)
USUAL_CROP = placement(0, 0.04, 1.05, 0.88)  # the pose assumed of a crop with none detected
TOO_SMALL_TO_ALIGN = 36  # pixels across a face


@dataclass(frozen=True, eq=False)
class Framing:
    """
    Attributes:
        crop_size: the commonest (width, height) of the face crops seen, if any were.
        crop_pose: where the face usually lies in a crop.
        follows_crops: crops are looked at whole, and photos cut to match.
        trusts_all: there is no detector, so every picture is a crop.
    """

    crop_size: tuple[int, int] | None
    crop_pose: Placement
    follows_crops: bool
    trusts_all: bool

    @classmethod
    def of(cls, faces: Sequence[Face], detector: str) -> "Framing":
        """Judge from the training faces, in any order, whether they are crops."""
        sizes = Counter(face.size for face in faces if face.is_whole)
        size = max(sizes, key=lambda size: (sizes[size], size), default=None)
        if size is None or detector == "none":
            return cls(size, USUAL_CROP, size is not None, detector == "none")
        peers = [face for face in faces if _resembles(face.size, size)]
        poses = [face.pose for face in peers if face.is_whole and face.pose is not None]
        pose = _upright_median(poses) if poses else USUAL_CROP
        are_most = 2 * len(peers) >= len(faces)
        is_often_missed = len(poses) / len(peers) < 0.75
        is_filled = bool(poses) and pose[0, 0] >= CROP_FILL
        is_unalignable = are_most and (
            (is_often_missed and _is_thumbnail_portrait(size))
            or pose[0, 0] * size[0] < TOO_SMALL_TO_ALIGN
        )
        are_whole = 2 * sum(face.is_whole for face in peers) >= len(peers)
        if not (are_whole and (is_filled or is_unalignable)):
            return cls(None, USUAL_CROP, follows_crops=False, trusts_all=False)
        # Crops of one size, with the face in one place, were made with care.
        are_careful = 2 * sizes[size] >= len(peers) and _spread(pose, poses) < 0.12
        follows_crops = are_most and (are_careful or is_unalignable or is_often_missed)
        return cls(size, pose, bool(follows_crops), trusts_all=False)

    def skips_detection(self, size: tuple[int, int]) -> bool:
        """Whether a picture of this size is certainly another of the model's crops."""
        is_same = self.follows_crops and size == self.crop_size and max(size) <= THUMBNAIL_SIDE
        return self.trusts_all or is_same

    def admits(self, face: Face) -> bool:
        """Whether this is a face: detected, or a picture like the model's crops."""
        return face.pose is not None or self.trusts_all or self._has_crop_shape(face)

    def may_admit(self, face: Face) -> bool:
        """As `admits`, but a crop of another kind is worth a score too."""
        return self.admits(face) or _is_thumbnail_portrait(face.size)

    def pose(self, face: Face) -> Placement:
        """Where the face lies in its chip, or is taken to."""
        if face.pose is not None and not self.skips_detection(face.size):
            return face.pose
        return self.crop_pose if self.trusts_all or self._has_crop_shape(face) else USUAL_CROP

    def width(self, face: Face) -> float:
        """Of the face, in the pixels of its photo."""
        return width_of(self.pose(face)) * face.size[0] if face.is_whole else max(face.box[2:])

    def view(self, face: Face) -> Placement:
        """The region of the face's chip to describe."""
        if not self.follows_crops:
            return self.pose(face) @ FACE_WINDOW
        if face.is_whole and (self.skips_detection(face.size) or self._is_framed_alike(face)):
            return WHOLE_CHIP
        return self.pose(face) @ np.linalg.inv(self.crop_pose)

    def is_approximate(self, face: Face) -> bool:
        """Whether the view was made otherwise than most of the model's, so may be a bit off."""
        return self.view(face) is not WHOLE_CHIP if self.follows_crops else face.pose is None

    def _has_crop_shape(self, face: Face) -> bool:
        return self.crop_size is not None and _resembles(face.size, self.crop_size)

    def _is_framed_alike(self, face: Face) -> bool:
        pose = self.pose(face)
        return self._has_crop_shape(face) and (
            face.size == self.crop_size
            or (
                separation(self.crop_pose, pose) < 0.15
                and 0.8 < width_of(pose) / width_of(self.crop_pose) < 1.25
            )
        )


def _resembles(size: tuple[int, int], other: tuple[int, int]) -> bool:
    return 0.87 < (size[0] * other[1]) / (size[1] * other[0]) < 1.15


def _is_thumbnail_portrait(size: tuple[int, int]) -> bool:
    width, height = size
    return height < THUMBNAIL_SIDE and 0.6 * height <= width <= 1.1 * height


def _spread(usual: Placement, poses: list[Placement]) -> float:
    return float(np.median([separation(usual, pose) for pose in poses] or 0))


def _upright_median(poses: list[Placement]) -> Placement:
    (width, _, x), (_, height, y), _ = np.median(poses, axis=0)
    # Rounded, so that a few more crops seldom move it and force every photo to be described anew.
    x, y, width, height = np.round([x, y, max(width, 0.05), max(height, 0.05)], 2)
    return placement(x, y, width, height)
