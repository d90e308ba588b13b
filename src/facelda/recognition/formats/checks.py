"""Checks of what a file claims. Each raises ValueError, which the reader reports as damage."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facelda.faces.geometry import Size

Arrays = dict[str, NDArray[Any]]
Contents = dict[str, Any]


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"impossible {what}")


def array(arrays: Arrays, name: str, dtype: type, *shape: int | None) -> NDArray[Any]:
    """The named array, of this type and shape; None stands for any length."""
    values = arrays[name]
    fits = len(shape) == values.ndim and all(
        wanted in (None, side) for wanted, side in zip(shape, values.shape, strict=True)
    )
    require(values.dtype == dtype and fits, f"shape of {name}")
    if dtype is np.float16:  # by its bits, as NumPy is slow at half precision
        require(np.max(values.view(np.uint16) & 0x7FFF, initial=0) < 0x7C00, f"value in {name}")
    elif values.dtype.kind == "f":
        require(np.abs(values).max(initial=0) < 1e9, f"value in {name}")
    return values


def transforms(rows: Any) -> NDArray[np.float64]:
    """From (n, 2, 3) to (n, 3, 3)."""
    tops = np.array(rows, float).reshape(-1, 2, 3)
    is_bounded = np.abs(tops).max(initial=0) < 1e6
    require(is_bounded and (np.linalg.det(tops[..., :2]) > 1e-6).all(), "transform")
    return np.concatenate([tops, np.tile([0.0, 0, 1], (len(tops), 1, 1))], axis=1)


def size(values: Iterable[int]) -> Size:
    width, height = map(int, values)
    require(0 < width < 2**31 and 0 < height < 2**31, "size")
    return width, height


def number(value: Any, limit: int) -> int:
    require(0 <= int(value) < limit, "number")
    return int(value)
