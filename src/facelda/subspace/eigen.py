"""The eigen-solver, the rank tolerance and the sign rule that all methods share.

They use NumPy's LAPACK. SciPy's wheels carry a second OpenBLAS, and two thread pools
that take turns slow each other down.
"""

import numpy as np

from .arrays import Floats


def eigenpairs(symmetric: Floats) -> tuple[Floats, Floats]:
    """Eigenvalues (n,) of a positive semi-definite matrix, largest first, and vectors (n, n)."""
    values, vectors = np.linalg.eigh(symmetric)
    return np.maximum(values[::-1], 0), np.ascontiguousarray(vectors[:, ::-1])


def rank(eigenvalues: Floats, trace: float | None = None) -> int:
    """Count the eigenvalues that stand above rounding error.

    `trace` is that of the largest matrix they were computed from; by default, their own.
    """
    scale = eigenvalues.sum() if trace is None else trace
    return int((eigenvalues > tolerance(scale, len(eigenvalues))).sum())


def has_full_rank(symmetric: Floats) -> bool:
    """By a Cholesky factorisation, at a tenth of the cost of the eigenvectors."""
    size = len(symmetric)
    lowered = symmetric.copy()
    lowered[np.diag_indices(size)] -= tolerance(np.trace(symmetric), size)
    try:
        np.linalg.cholesky(lowered.T)
    except np.linalg.LinAlgError:
        return False
    return True


def tolerance(trace: float, size: int) -> float:
    """The rounding error of an eigenvalue."""
    # Even a tiny matrix inherits the rounding of a sum over all samples.
    return trace * float(np.finfo(float).eps) * max(size, 256)


def range_eigenpairs(symmetric: Floats, trace: float | None = None) -> tuple[Floats, Floats]:
    """The eigenpairs whose eigenvalue is not zero: (rank,) and (n, rank)."""
    values, vectors = eigenpairs(symmetric)
    count = rank(values, trace)
    return values[:count], vectors[:, :count]


def row_eigenpairs(rows: Floats, trace: float | None = None) -> tuple[Floats, Floats]:
    """`range_eigenpairs(rows.T @ rows)`, through the smaller of the two products."""
    if len(rows) >= rows.shape[1]:
        return range_eigenpairs(rows.T @ rows, trace)
    values, vectors = range_eigenpairs(rows @ rows.T, trace)
    return values, rows.T @ (vectors / np.sqrt(values))


def signs(axes: Floats) -> Floats:
    """For each column, the factor 1 or -1 that makes its largest entry positive."""
    # The slack keeps rounding from deciding when a positive and a negative entry tie.
    return np.where(axes.max(axis=0) >= -axes.min(axis=0) * (1 - 1e-6), 1.0, -1.0)


def restricted(scatter: Floats, axes: Floats) -> Floats:
    """The scatter (d, d) as seen along axes (d, k): (k, k)."""
    return axes.T @ scatter @ axes


def fisher_ratios(between: Floats, within: Floats, trace: float, axes: Floats) -> Floats:
    """The ratio (k,) of the scatters along unit axes (n, k); rounding error stands in for zero."""
    gaps, spreads = (np.sum(axes * (matrix @ axes), axis=0) for matrix in (between, within))
    ratios: Floats = np.maximum(gaps, 0) / np.maximum(spreads, tolerance(trace, len(axes)) or 1)
    return ratios


def discriminants(between: Floats, within: Floats, trace: float) -> Floats:
    """Solve `between @ x = ratio * within @ x`: (n, n) unit columns, largest ratio first.

    Either matrix may be singular. Where the ratio is infinite or zero the equation leaves the
    basis open, so there it is orthonormal and ordered by the scatter that does not vanish.
    `trace` is the total variance of the data, which tells rounding error from spread.
    """
    spreads, axes = eigenpairs(within)
    n_spread = rank(spreads, trace)
    whitened, still = axes[:, :n_spread] / np.sqrt(spreads[:n_spread]), axes[:, n_spread:]

    gaps, turn = range_eigenpairs(restricted(between, still), np.trace(between))
    infinite = still @ turn
    whitened -= infinite @ (infinite.T @ between @ whitened / gaps[:, None])
    finite = whitened @ eigenpairs(restricted(between, whitened))[1]
    solutions = np.hstack([infinite, finite / np.linalg.norm(finite, axis=0)])

    n_useful = min(rank(np.linalg.eigvalsh(between)), solutions.shape[1])
    if n_useful == len(between):
        return solutions
    idle = eigenpairs(between)[1][:, n_useful:]
    return np.hstack([solutions[:, :n_useful], idle @ eigenpairs(restricted(within, idle))[1]])
