"""Placements: 3×3 affine matrices that lay one plane over another, and sampling through them.

Positions are continuous: pixel (0, 0) covers 0 to 1. A *pose* places the face plane in a picture.
The face plane's origin lies on the nose, and its unit is the side of a square around the face.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Placement = NDArray[np.floating[Any]]
Pixels = NDArray[Any]
Box = tuple[int, int, int, int]


def placement(x: float, y: float, width: float, height: float, angle: float = 0.0) -> Placement:
    """Scale by width and height, turn by `angle` radians, and move the origin to (x, y)."""
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[width * cos, -height * sin, x], [width * sin, height * cos, y], [0, 0, 1]])


def box_placement(x: float, y: float, width: float, height: float) -> Placement:
    """Lay the square from -0.5 to 0.5 over a box."""
    return placement(x + width / 2, y + height / 2, width, height)


def width_of(place: Placement) -> float:
    return float(np.hypot(place[0, 0], place[1, 0]))


def angle_of(place: Placement) -> float:
    return float(np.arctan2(place[1, 0], place[0, 0]))


def separation(pose: Placement, other: Placement) -> float:
    """How far apart two faces are, in widths of the first."""
    return float(np.hypot(*(pose[:2, 2] - other[:2, 2]))) / width_of(pose)


def sample(pixels: Pixels, region: Placement, side: int) -> Pixels:
    """The square from -0.5 to 0.5, as `region` lays it over `pixels`, in side × side pixels."""
    step = width_of(region) / side
    if step > 1.5:  # interpolation alone would alias
        pixels, region = _reduced(pixels, region, round(step))
    to_source = placement(-0.5, -0.5, 1, 1) @ region
    to_source = to_source @ placement(0.5 / side - 0.5, 0.5 / side - 0.5, 1 / side, 1 / side)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(
        pixels, to_source[:2], (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _reduced(pixels: Pixels, region: Placement, factor: int) -> tuple[Pixels, Placement]:
    """Average the pixels under `region` in blocks of `factor`, and carry the region along."""
    size = np.array(pixels.shape[1::-1])
    reach = np.abs(region[:2, :2]).sum(axis=1) / 2 + factor
    left, top = np.clip(region[:2, 2] - reach, 0, size - 1).astype(int)
    right, bottom = np.clip(region[:2, 2] + reach, (left + 1, top + 1), size).astype(int)
    columns, rows = (right - left) // factor, (bottom - top) // factor
    if not columns or not rows:
        return pixels, region
    part = pixels[top : top + rows * factor, left : left + columns * factor]
    shrink = placement(-left / factor, -top / factor, 1 / factor, 1 / factor)
    return resized(part, columns, rows), shrink @ region


def resized(pixels: Pixels, width: int, height: int) -> Pixels:
    shrinks = width < pixels.shape[1] and height < pixels.shape[0]
    return cv2.resize(
        pixels, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    )


def grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
