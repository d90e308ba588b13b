"""Fisherfaces on many large images, without a full decomposition of their Gram matrix.

Keeping N - C principal components means dropping the Gram matrix's C smallest eigenvectors. Those
few cost a fraction of all, and a linear solve stands in for the rest.
"""

from contextlib import suppress
from functools import partial

import numpy as np

from .arrays import Floats
from .eigen import discriminants, eigenpairs, fisher_ratios, rank
from .gram import centred_gram, class_contrasts, combine
from .statistics import class_statistics
from .training import TrainingSet

# Below this, waking SciPy's own BLAS threads costs more than it saves.
FEWEST_SAMPLES = 1000
FEWEST_PER_CLASS = 8
# Iteration wins when it has to find only one eigenvector in this many.
FEWEST_PER_CLASS_TO_ITERATE = 40


def deflated_fisherfaces(data: TrainingSet) -> tuple[Floats, Floats, Floats, Floats] | None:
    """The mean (d,), axes (d, C - 1), features (n, C - 1) and ratios of Fisherfaces' defaults.

    Returns None where this would not pay, or the data is degenerate and needs the general way.
    """
    count, n_classes = len(data.samples), len(data.classes)
    if (
        not data.is_wide
        or n_classes < 2
        or count < max(FEWEST_SAMPLES, FEWEST_PER_CLASS * n_classes)
    ):
        return None
    from scipy import linalg  # slow to import, and needed only at this size

    mean, gram = centred_gram(data.samples)
    trace = float(np.trace(gram))
    # Centring left the constant vector an eigenvalue of zero. Make that an average one.
    gram += trace / count**2
    smallest, vectors = _smallest_eigenpairs(gram, n_classes)
    if rank(np.full(count, smallest[-1]), trace) == 0:
        return None
    dropped = vectors[:, :-1]

    # The solutions are combinations of the samples whose features are contrasts between classes.
    contrasts = class_contrasts(data.indices)
    contrasts -= dropped @ (dropped.T @ contrasts)
    if np.linalg.eigvalsh(contrasts.T @ contrasts)[0] < 1e-6:  # class means coincide
        return None
    gram += (dropped * (trace / count)) @ dropped.T
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    coefficients = linalg.cho_solve(factor, contrasts, check_finite=False)

    squared_lengths, turn = eigenpairs(coefficients.T @ contrasts)
    orthonormal = turn / np.sqrt(squared_lengths)
    statistics = class_statistics(contrasts @ orthonormal, data.indices)
    problem = statistics.between, statistics.within, trace / count
    vectors = discriminants(*problem)
    mixture = orthonormal @ vectors
    axes = combine(data.samples, coefficients @ mixture)
    return mean, axes, contrasts @ mixture, fisher_ratios(*problem, vectors)


def _smallest_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Ascending: by Lanczos iteration on the inverse where that is sound, else by LAPACK."""
    from scipy import linalg
    from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh

    size = len(matrix)
    if size >= FEWEST_PER_CLASS_TO_ITERATE * count:
        with suppress(linalg.LinAlgError, ArpackError):
            lower = linalg.cholesky(matrix.T, lower=True, check_finite=False)
            solve = partial(linalg.solve_triangular, lower, lower=True, check_finite=False)
            inverse = LinearOperator(
                shape=matrix.shape, dtype=float, matvec=lambda v: solve(solve(v), trans=1)
            )
            start = np.random.default_rng(0).normal(size=size)
            reciprocals, vectors = eigsh(inverse, count, v0=start, tol=1e-12, maxiter=30)
            order = np.argsort(-reciprocals)
            # Repeated samples give huge reciprocals, which drown the others' digits.
            if reciprocals.min() > 1e-4 * reciprocals.max():
                return 1 / reciprocals[order], vectors[:, order]
    return linalg.eigh(matrix.T, subset_by_index=(0, count - 1), check_finite=False)
