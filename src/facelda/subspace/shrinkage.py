"""Shrinking a scatter matrix towards a sphere, by an amount that its eigenvalues suggest."""

import numpy as np

from .arrays import Floats
from .checks import check_number
from .eigen import rank

_ODDS = np.logspace(-10, 3, 131)
_CANDIDATES = _ODDS / (1 + _ODDS)
LEAST = _CANDIDATES[0]


def shrunk(
    variances: Floats, degrees_of_freedom: int, trace: float, shrinkage: float | str = "auto"
) -> tuple[Floats, float]:
    """Move eigenvalues (r,) towards their mean; return them, all positive, and the shrinkage.

    `trace` is the total variance of the data. It stands in where the eigenvalues are all zero.
    """
    amount = None if shrinkage == "auto" else check_number("shrinkage", shrinkage, 0, 1)
    n_positive = rank(variances, trace)
    if n_positive == 0:
        return np.full(len(variances), (trace or 1) / len(variances)), 1.0
    variances = np.where(np.arange(len(variances)) < n_positive, variances, 0)
    if amount is None:
        amount = likeliest_shrinkage(variances, max(degrees_of_freedom, n_positive))
    if n_positive < len(variances):
        amount = max(amount, LEAST)
    return (1 - amount) * variances + amount * variances.mean(), amount


def likeliest_shrinkage(variances: Floats, degrees_of_freedom: int) -> float:
    """The shrinkage under which a left-out sample is likeliest, for a Gaussian model.

    Leaving one sample out is a rank-one update. With each sample's Mahalanobis distance replaced
    by the mean distance, the likelihood needs the eigenvalues alone.
    """
    if degrees_of_freedom < 2:
        return 1.0
    relative = variances / variances.mean()
    per_sample = (1 - _CANDIDATES) / (degrees_of_freedom - 1)
    model = np.outer(per_sample * degrees_of_freedom, relative) + _CANDIDATES[:, None]
    distance = (relative / model).sum(axis=1)
    remainder = np.maximum(1 - per_sample * distance, np.finfo(float).eps)
    loss = np.log(model).sum(axis=1) + np.log(remainder) + distance / remainder
    return float(_CANDIDATES[loss.argmin()])
