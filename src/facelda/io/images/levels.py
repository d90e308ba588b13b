"""Bring pixel values of any depth to eight bits."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from facelda.errors import ImageError

_WHITE_LEVELS = (255, 1023, 4095, 16383, 65535)
_OVERSHOOT = 0.25  # resampling and sharpening push floats a little past black and white


def to_eight_bits(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Scale to 0–255, taking as white the lowest usual level that holds the brightest value.

    The type does not tell the depth: cameras keep 10, 12 or 14 bits in 16-bit numbers, and floats
    run to 1 or to 255.
    """
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind not in "biuf":
        raise ImageError(f"its pixels are of type {values.dtype}; give integers or floats")
    darkest, brightest = float(values.min()), float(values.max())
    if not np.isfinite([darkest, brightest]).all():
        raise ImageError("it holds NaN or infinity; replace those values")
    levels = _WHITE_LEVELS if values.dtype.kind in "iu" else (1, *_WHITE_LEVELS)
    slack = _OVERSHOOT if values.dtype.kind == "f" else 0
    white = next((level for level in levels if brightest <= level * (1 + slack)), None)
    if white is None or darkest < -slack * white:
        raise ImageError(
            f"its values run from {darkest:g} to {brightest:g}; scale them to 0–1 or 0–255"
        )
    return rescale(values, white)


def rescale(values: NDArray[Any], white: int) -> NDArray[np.uint8]:
    """Map 0–white to 0–255, rounding and clipping."""
    scaled: NDArray[np.float32] = np.multiply(values, 255 / white, dtype=np.float32)
    return np.rint(scaled, out=scaled).clip(0, 255, out=scaled).astype(np.uint8)
