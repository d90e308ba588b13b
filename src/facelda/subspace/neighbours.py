"""Distances and nearest neighbours by matrix products, in blocks of bounded size."""

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Floats, Integers, as_floats, blocks, squared_norms
from .checks import check_choice, check_count
from .statistics import spaced

METRICS = ("euclidean", "cosine")
PROBES_PER_BLOCK = 256
ORDINARY_SIZE = 1e8


def unit_rows(rows: Floats) -> Floats:
    """Scale each row of (n, d) to length 1. A row of zeros stays so."""
    return rows / _lengths(rows)[:, None]


def _lengths(rows: Floats, dtype: DTypeLike | None = None) -> Floats:
    lengths = np.sqrt(squared_norms(rows, dtype))
    lengths[lengths == 0] = 1
    return lengths


def squared_distances(probes: Floats, gallery: Floats) -> Floats:
    """Squared Euclidean distances from (n, d) to (m, d), as (n, m).

    They come from inner products, so rows should be centred, as projected samples are.
    """
    distances = (-2 * probes) @ gallery.T
    distances += squared_norms(probes)[:, None]
    distances += squared_norms(gallery)
    return np.maximum(distances, 0, out=distances)


def nearest(
    probes: Floats, gallery: Floats, n_neighbors: int = 1, metric: str = "euclidean"
) -> tuple[Integers, Floats]:
    """Find the gallery rows (m, d) nearest to each probe (n, d).

    Returns their indices and distances, both (n, n_neighbors), nearest first. The cosine
    distance is one minus the cosine. Of equally near rows the earlier comes first.
    """
    check_choice("metric", metric, METRICS)
    check_count("n_neighbors", n_neighbors, len(gallery), "the size of the gallery")
    probes, gallery = as_floats(probes), as_floats(gallery)
    cosine = metric == "cosine"
    # Squares of very large or very small numbers leave the range of their type.
    unit = float(np.abs(spaced(gallery)).max())
    if unit > ORDINARY_SIZE or 0 < unit < 1 / ORDINARY_SIZE:
        indices, distances = nearest(probes / unit, gallery / unit, n_neighbors, metric)
        return indices, distances if cosine else distances * unit
    dtype = np.result_type(probes, gallery)
    sizes = _lengths(gallery, dtype) if cosine else squared_norms(gallery, dtype)
    indices = np.empty((len(probes), n_neighbors), np.intp)
    costs = np.empty(indices.shape, dtype)
    for start in range(0, len(probes), PROBES_PER_BLOCK):
        block = slice(start, start + PROBES_PER_BLOCK)
        factors = -unit_rows(probes[block]) if cosine else -2 * probes[block]
        indices[block], costs[block] = _search(factors, gallery, sizes, cosine, n_neighbors)
    if cosine:
        return indices, np.maximum(costs + 1, 0)
    return indices, np.sqrt(np.maximum(costs + squared_norms(probes)[:, None], 0))


def _search(
    factors: Floats, gallery: Floats, sizes: Floats, cosine: bool, count: int
) -> tuple[Integers, Floats]:
    """Rank by the part of the distance that differs between gallery rows."""
    found, found_costs = [], []
    for block in blocks(len(gallery), max(factors.shape)):
        costs = factors @ gallery[block].T
        (np.divide if cosine else np.add)(costs, sizes[block], out=costs)
        columns, smallest = _pop_smallest(costs, count)
        found.append(columns + block.start)
        found_costs.append(smallest)
    columns, smallest = _pop_smallest(np.hstack(found_costs), count)
    return np.take_along_axis(np.hstack(found), columns, axis=1), smallest


def _pop_smallest(costs: Floats, count: int) -> tuple[Integers, Floats]:
    """Repeated argmin: faster than a partition for the usual few neighbours, and stable."""
    rows = np.arange(len(costs))
    columns, values = [], []
    for _ in range(min(count, costs.shape[1])):
        column = costs.argmin(axis=1)
        columns.append(column)
        values.append(costs[rows, column])
        costs[rows, column] = np.inf
    return np.stack(columns, axis=1), np.stack(values, axis=1)


def vote(labels: Integers) -> Integers:
    """The commonest label in each row of (n, k); a tie goes to the earliest, so the nearest."""
    support = sum(labels == column[:, None] for column in labels.T)
    winners: Integers = labels[np.arange(len(labels)), np.argmax(support, axis=1)]
    return winners
