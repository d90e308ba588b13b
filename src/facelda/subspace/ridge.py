"""Whitening by a within-class scatter plus a ridge, without decomposing the scatter.

This serves a recogniser that refits many times: all of it rests on one Gram or scatter product.
"""

import numpy as np

from .arrays import Floats
from .eigen import eigenpairs, restricted

SPARE_DIRECTIONS = 16


class RidgedScatter:
    """`I + residuals.T @ residuals / ridge`, for residuals (n, d) from their class means."""

    def __init__(self, residuals: Floats, ridge: float) -> None:
        self._residuals, self._ridge = residuals, ridge
        self._is_wide = len(residuals) < residuals.shape[1]
        self._product = residuals @ residuals.T if self._is_wide else residuals.T @ residuals

    def solve(self, rows: Floats) -> Floats:
        """Multiply rows (m, d) by the inverse."""
        ridged = self._product.copy()
        ridged[np.diag_indices_from(ridged)] += self._ridge
        if not self._is_wide:
            return self._ridge * np.linalg.solve(ridged, rows.T).T
        return rows - np.linalg.solve(ridged, self._residuals @ rows.T).T @ self._residuals

    def discriminants(self, means: Floats, evenness: float, most: int) -> Floats:
        """Regularised LDA's leading axes (d, at most `most`), for centred class means (C, d).

        Each axis whitens the scatter, and is then divided by the variance of the means along it
        to the power `evenness` / 2: at 1 every axis separates the classes equally.
        """
        solved = self.solve(means)
        spreads, turn = eigenpairs(means @ solved.T)
        # The means sum to zero, and float32 cannot tell a smaller spread from none.
        count = min(most, len(means) - 1, int((spreads > 1e-5 * spreads[0]).sum()))
        axes: Floats = solved.T @ (turn[:, :count] * spreads[:count] ** (-(1 + evenness) / 2))
        return axes

    def nuisance_factor(self, most: int) -> Floats:
        """B (at most `most`, d) such that `I - B.T @ B` is close to the inverse.

        It is exact for `most` residuals or fewer, and otherwise covers the largest variations.
        """
        width, product = most + SPARE_DIRECTIONS, self._product
        if len(product) <= 2 * width:
            variances, vectors = eigenpairs(product)
        else:
            # Subspace iteration. Starting from features leaves nothing to chance or to row order.
            start = self._residuals if self._is_wide else product
            basis = start[:, :: start.shape[1] // width]
            for _ in range(2):
                basis = np.linalg.qr(product @ basis)[0]
            variances, turn = eigenpairs(restricted(product, basis))
            vectors = basis @ turn
        variances, rows = variances[:most, None], vectors[:, :most].T
        scaled = rows @ self._residuals if self._is_wide else rows * np.sqrt(variances)
        factor: Floats = scaled / np.sqrt(variances + self._ridge)
        return factor
