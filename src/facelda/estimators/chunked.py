"""Dask arrays: each block of samples is summarised where it lies, and the summaries merged."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from facelda.subspace.arrays import Floats, Labels, as_floats
from facelda.subspace.training import TrainingSet

MERGED_AT_ONCE = 4


def is_dask_array(X: object) -> bool:
    """Whoever holds a Dask array has imported Dask, so there is no need to import it here."""
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(X, module.Array)


def in_row_blocks(X: Any) -> Any:
    """The same array in chunks of whole samples, of known sizes."""
    if np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    if all(count == 1 for count in X.numblocks[1:]):
        return X
    return X.rechunk(("auto", *X.shape[1:]))


def placeholder(X: Any) -> Floats:
    """One sample of zeros, on which the shape and type of X are checked without computing it."""
    return np.zeros((1, *X.shape[1:]), X.dtype)


def summarised(
    X: Any, labels: Labels, training_set: Callable[[Floats, Labels], TrainingSet]
) -> TrainingSet:
    """Read X once. Neighbouring blocks are merged, so the samples keep their order."""
    from dask.delayed import delayed

    # Labels travel in the task graph, so they go as the smallest integers that serve.
    classes, codes = np.unique(labels, return_inverse=True)
    codes = codes.astype(np.min_scalar_type(len(classes)))
    block_labels = np.split(codes, np.cumsum(X.chunks[0])[:-1])
    summarise = delayed(partial(_summarise, training_set))
    parts = [
        summarise(block, own)
        for block, own in zip(X.to_delayed().ravel(), block_labels, strict=True)
        if len(own)
    ]
    while len(parts) > 1:
        starts = range(0, len(parts), MERGED_AT_ONCE)
        parts = [delayed(_merge)(*parts[start : start + MERGED_AT_ONCE]) for start in starts]
    data: TrainingSet = parts[0].compute()
    return replace(data, labels=classes[data.labels])


def _summarise(
    training_set: Callable[[Floats, Labels], TrainingSet], block: Floats, labels: Labels
) -> TrainingSet:
    return training_set(block, labels).compacted()


def _merge(*parts: TrainingSet) -> TrainingSet:
    return reduce(TrainingSet.merged, parts)


def applied(function: Callable[[Floats], Any], X: Any, dtype: DTypeLike, *shape: int) -> Any:
    """`function(X)`, which is (n, *shape); for a Dask array, lazily and block by block."""
    if not is_dask_array(X):
        return function(X)
    from dask.delayed import delayed

    return X.map_blocks(
        _apply,
        # As one node of the graph, the model travels to each worker once.
        delayed(function, traverse=False),
        chunks=(X.chunks[0], *shape),
        drop_axis=list(range(1 + len(shape), X.ndim)),
        new_axis=list(range(X.ndim, 1 + len(shape))) or None,
        meta=np.empty((0, *shape), dtype),
    )


def _apply(block: Floats, function: Callable[[Floats], Any]) -> Any:
    return function(as_floats(block))
