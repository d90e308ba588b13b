"""Array types, and the blocks that bound the memory of every pass over large data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Labels = NDArray[Any]

BLOCK_ENTRIES = 2**20  # 8 MB: large enough for BLAS, small enough to stay in cache


def blocks(count: int, width: int, at_least: int = 1) -> Iterator[slice]:
    """Cut `count` rows of `width` entries into slices of about BLOCK_ENTRIES entries."""
    step = max(at_least, BLOCK_ENTRIES // max(width, 1))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))


def class_starts(labels: Integers) -> Integers:
    """Where each class begins, for labels (n,) that ascend from 0."""
    return np.flatnonzero(np.diff(labels, prepend=-1))


def as_floats(values: Any) -> Floats:
    """Leave float32 and float64 as they are, and convert all else to float64."""
    array = np.asarray(values)
    return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)


def as_rows(samples: Floats) -> Floats:
    """Flatten (n, ...) to (n, d), also when n is 0."""
    return samples.reshape(len(samples), int(np.prod(samples.shape[1:])))


def squared_norms(rows: Floats, dtype: DTypeLike | None = None) -> Floats:
    """(n, d) to (n,), without an (n, d) temporary."""
    norms = np.empty(len(rows), dtype or rows.dtype)
    return np.einsum("ij,ij->i", rows, rows, out=norms)
