"""Whitening by a within-class scatter plus a ridge, without decomposing the scatter.

These serve a recogniser that refits many times: each costs one Gram product or less.
"""

import numpy as np

from .arrays import Floats
from .eigen import eigenpairs

SPARE_DIRECTIONS = 16


def ridge_solve(residuals: Floats, ridge: float, rows: Floats) -> Floats:
    """`rows @ inv(I + residuals.T @ residuals / ridge)`, for residuals (n, d) and rows (m, d)."""
    is_wide = len(residuals) < residuals.shape[1]
    product = residuals @ residuals.T if is_wide else residuals.T @ residuals
    product[np.diag_indices_from(product)] += ridge
    solved: Floats
    if is_wide:
        solved = rows - np.linalg.solve(product, residuals @ rows.T).T @ residuals
    else:
        solved = ridge * np.linalg.solve(product, rows.T).T
    return solved


def ridge_discriminants(
    residuals: Floats, ridge: float, means: Floats, evenness: float, most: int
) -> Floats:
    """Regularised LDA's leading axes (d, at most `most`), for centred class means (C, d).

    Each axis whitens the within-class scatter, and is then divided by the variance of the means
    along it to the power `evenness` / 2: at 1 every axis separates the classes equally.
    """
    solved = ridge_solve(residuals, ridge, means)
    spreads, turn = eigenpairs(means @ solved.T)
    # The means sum to zero, and float32 cannot tell a smaller spread from none.
    count = min(most, len(means) - 1, int((spreads > 1e-5 * spreads[0]).sum()))
    axes: Floats = solved.T @ (turn[:, :count] * spreads[:count] ** (-(1 + evenness) / 2))
    return axes


def nuisance_factor(residuals: Floats, ridge: float, most: int) -> Floats:
    """B (at most `most`, d) with `I - B.T @ B` close to the inverse in `ridge_solve`.

    It is exact for `most` residuals or fewer, and otherwise covers the largest variations.
    """
    width = most + SPARE_DIRECTIONS
    sketch = residuals
    if len(residuals) > width:
        # Subspace iteration. Starting from features leaves nothing to chance or to row order.
        basis = residuals[:, :: max(1, residuals.shape[1] // width)]
        for _ in range(2):
            basis = np.linalg.qr(residuals @ (residuals.T @ basis))[0]
        sketch = basis.T @ residuals
    variances, turn = eigenpairs(sketch @ sketch.T)
    factor: Floats = (turn[:, :most] / np.sqrt(variances[:most] + ridge)).T @ sketch
    return factor
