"""The linear map that every method learns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from facelda.errors import ParameterError

from .arrays import Floats, as_floats, as_rows, blocks
from .checks import check_count


@dataclass(frozen=True, eq=False)
class Projection:
    """Maps a sample A to `left_axes.T @ (A - mean) @ axes`, flattened to a row.

    Attributes:
        mean: (d,) for a 1-D method, (height, width) for a 2-D method.
        axes: (d, r) or (width, r), the most important first.
        left_axes: (height, q) for a two-sided method, else None.
    """

    mean: Floats
    axes: Floats
    left_axes: Floats | None = None

    def __post_init__(self) -> None:
        sides = self.axes.shape[:1]
        if self.left_axes is not None:
            sides = self.left_axes.shape[:1] + sides
        matrices = self.axes.ndim == 2 and (self.left_axes is None or self.left_axes.ndim == 2)
        if not matrices or self.mean.ndim > 2 or self.mean.shape[-len(sides) :] != sides:
            shapes = {name: array.shape for name, array in self.arrays().items()}
            raise ParameterError(f"The arrays of a projection do not fit each other: {shapes}.")

    @property
    def n_components(self) -> int:
        return int(self.axes.shape[1])

    @property
    def n_outputs(self) -> int:
        """The length of a transformed row."""
        if self.left_axes is None:
            return self.mean.size // len(self.axes) * self.n_components
        return int(self.left_axes.shape[1]) * self.n_components

    def transform(self, samples: NDArray[Any], dtype: DTypeLike | None = None) -> Floats:
        """Map (n, d) rows or (n, height, width) images to (n, n_outputs).

        The product is taken in `dtype`: by default float32 for float32 samples, else float64.
        """
        rows = as_rows(as_floats(samples))
        if rows.shape[1] != self.mean.size:
            raise ParameterError(
                f"The samples have {rows.shape[1]} features; the projection needs {self.mean.size}."
            )
        dtype = np.dtype(dtype or rows.dtype)
        same_type, mean = self.astype(dtype), self.mean.astype(rows.dtype).reshape(1, -1)
        if dtype == rows.dtype == np.float64:
            # Double precision has digits to spare, so centring waits for the smaller result.
            features = same_type._multiply(rows)
            features -= same_type._multiply(mean)
            return features
        features = np.empty((len(rows), self.n_outputs), dtype)
        for block in blocks(len(rows), mean.size, at_least=128):
            centred = np.subtract(rows[block], mean, out=np.empty(rows[block].shape, dtype))
            features[block] = same_type._multiply(centred)
        return features

    def _multiply(self, rows: Floats) -> Floats:
        product = rows.reshape(-1, len(self.axes)) @ self.axes
        if self.left_axes is not None:
            product = self.left_axes.T @ product.reshape(-1, len(self.left_axes), self.n_components)
        return product.reshape(len(rows), self.n_outputs)

    def transposed(self, features: Floats) -> Floats:
        """Apply the transpose of the linear part: (n, n_outputs) to rows (n, mean.size).

        With orthonormal axes, that plus the mean is the nearest sample that the axes can express.
        """
        product = features.reshape(-1, self.n_components) @ self.axes.T
        if self.left_axes is not None:
            product = self.left_axes @ product.reshape(-1, self.left_axes.shape[1], len(self.axes))
        return product.reshape(len(features), self.mean.size)

    def truncated(self, n_components: int) -> Self:
        """Keep the leading axes, on each side: the same as fitting with that many."""
        count = check_count("n_components", n_components, self.n_components, "the number fitted")
        left_axes = None if self.left_axes is None else self.left_axes[:, :count]
        return type(self)(self.mean, self.axes[:, :count], left_axes)

    def astype(self, dtype: DTypeLike) -> Self:
        """Convert the arrays once, where `transform` would convert them at every call."""
        return type(self)(**{k: v.astype(dtype, copy=False) for k, v in self.arrays().items()})

    def basis_images(self, image_shape: tuple[int, int] | None = None) -> Floats:
        """One picture per axis, (n_components, height, width).

        A 1-D axis is itself a picture, of `image_shape`. An axis x of a 2-D method is shown as
        the part of the mean image that it carries, `mean @ x @ x.T`.
        """
        if self.mean.ndim == 2:
            pictures: Floats = np.einsum("hr,wr->rhw", self.mean @ self.axes, self.axes)
            return pictures
        if image_shape is None or np.prod(image_shape) != self.mean.size:
            raise ParameterError(
                f"image_shape={image_shape!r} must be (height, width), {self.mean.size} pixels."
            )
        return self.axes.T.reshape(-1, *image_shape)

    def arrays(self) -> dict[str, Floats]:
        """The named arrays from which `from_arrays` rebuilds this projection."""
        return {name: array for name, array in vars(self).items() if array is not None}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        if missing := sorted({"mean", "axes"} - set(arrays)):
            raise ParameterError(f"A projection needs the arrays {missing}.")
        return cls(arrays["mean"], arrays["axes"], arrays.get("left_axes"))
