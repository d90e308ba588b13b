"""Similarities between probes and classes, and their normalisation."""

import numpy as np

from .arrays import Floats, squared_norms

LEAST_GAP = 1e-4  # between a cosine and 1


def log_cosine(cosines: Floats) -> Floats:
    """-ln(1 - cos). Each step of 0.7 halves the squared distance between two unit vectors."""
    similarities: Floats = -np.log(np.maximum(1 - cosines, LEAST_GAP))
    return similarities


def whitened_lengths(rows: Floats, wccn_factor: Floats) -> Floats:
    """The lengths (n, 1) of rows (n, d) under the inner product `I - B.T @ B`."""
    squares = squared_norms(rows) - squared_norms(rows @ wccn_factor.T)
    lengths: Floats = np.sqrt(np.maximum(squares, 1e-12))[:, None]
    return lengths


def cohort_normalised(similarities: Floats, cohort: int, weight: float) -> Floats:
    """From each row of (n, C), take `weight` times the mean of the `cohort` next after its best.

    This is adaptive T-norm without the division: a probe that resembles many resembles none.
    """
    count = min(cohort + 1, similarities.shape[1])
    if count < 2:
        return similarities
    best = np.partition(similarities, -count, axis=1)[:, -count:]
    means = (best.sum(axis=1) - best.max(axis=1)) / (count - 1)
    normalised: Floats = similarities - weight * means[:, None]
    return normalised
