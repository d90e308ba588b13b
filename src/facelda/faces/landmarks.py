"""Five landmarks of a face, and the alignment that they give."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facelda.faces.detector import Detection
from facelda.faces.geometry import Transform, affine, placement

# The eyes, the tip of the nose and the corners of the mouth in ArcFace's 112 × 112 input.
ARCFACE = np.array([38.29 + 51.7j, 73.53 + 51.5j, 56.03 + 71.74j, 41.55 + 92.37j, 70.73 + 92.2j])
ARCFACE_REGION = affine(0, -0.079, 1.043, 1.043)  # that input, in the face plane
LANDMARKS = (((ARCFACE + 0.5 + 0.5j) / 112 - 0.5 - 0.5j) * ARCFACE_REGION[0, 0] - 0.079j).tolist()
MIRRORED = [1, 0, 2, 4, 3]


class Landmarked(NamedTuple):
    """A box and its landmarks, with points as x + iy."""

    centre: complex
    size: complex
    landmarks: Sequence[complex]
    confidence: float

    @classmethod
    def mean(cls, rows: Sequence["Landmarked"]) -> "Landmarked":
        centres, sizes, landmarks, confidences = zip(*rows, strict=True)
        points = [_mean(each) for each in zip(*landmarks, strict=True)]
        return cls(_mean(centres), _mean(sizes), points, _mean(confidences).real)

    def mirrored(self, width: int) -> "Landmarked":
        centre, *points = (width - each.conjugate() for each in (self.centre, *self.landmarks))
        return Landmarked(centre, self.size, [points[n] for n in MIRRORED], self.confidence)

    def detection(self, to_picture: Transform) -> Detection:
        transform = placement(LANDMARKS, self.landmarks)
        outline = affine(self.centre.real, self.centre.imag, self.size.real, self.size.imag)
        return Detection(to_picture @ transform, to_picture @ outline, self.confidence)


def _mean(points: Sequence[complex]) -> complex:
    return sum(points) / len(points)
