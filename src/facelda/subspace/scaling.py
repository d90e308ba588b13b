"""Standardising features, which keeps a column's unit from costing the others their digits."""

import numpy as np

from .arrays import Floats
from .checks import SMALLEST_SQUARE
from .statistics import ClassStatistics

TARGETS = ("diagonal", "sphere")
# A feature that varies by less than this share of its size varies by rounding alone.
ROUNDING = 4 * np.finfo(float).eps


def inverse_deviations(variances: Floats, mean: Floats) -> Floats:
    """The factors (w,) that bring variances (w,) to 1; for a constant feature, 0.

    `mean` is (w,), or (h, w) for images.
    """
    deviations = np.sqrt(np.maximum(variances, 0))
    sizes = np.abs(np.atleast_2d(mean)).max(axis=0)
    varies = (deviations > ROUNDING * sizes) & (variances > SMALLEST_SQUARE)
    factors: Floats = np.divide(1, deviations, out=np.zeros(len(sizes)), where=varies)
    return factors


def target_scales(variances: Floats, mean: Floats, target: str) -> Floats:
    """The factors (w,) under which a shrinkage target, one of TARGETS, is the identity."""
    scales = inverse_deviations(variances, mean)
    if target == "sphere" and (varies := scales > 0).any():
        scales[varies] = variances[varies].mean() ** -0.5
    return scales


def rescaled(statistics: ClassStatistics, scales: Floats) -> ClassStatistics:
    """The statistics of the centred samples, each feature multiplied by its scale (w,)."""
    within_sum = statistics.within_sum * scales * scales[:, None]
    return ClassStatistics(statistics.counts, statistics.centred_means * scales, within_sum)


def unit_columns(axes: Floats) -> Floats:
    axes = axes / np.abs(axes).max(axis=0)  # lest the squares overflow
    units: Floats = axes / np.linalg.norm(axes, axis=0)
    return units
