"""Fisherfaces on many large images, without a full decomposition of their Gram matrix.

Keeping N - C principal components means dropping the Gram matrix's C smallest eigenvectors. Those
few cost less than half as much as all, and a linear solve stands in for the rest.
"""

import numpy as np

from .arrays import Floats
from .eigen import discriminants, eigenpairs, rank
from .gram import centred_gram, combine
from .statistics import class_statistics
from .training import TrainingSet

# Below this, waking SciPy's own BLAS threads costs more than it saves.
FEWEST_SAMPLES = 1000
FEWEST_PER_CLASS = 8


def deflated_fisherfaces(data: TrainingSet) -> tuple[Floats, Floats, Floats] | None:
    """The mean (d,), axes (d, C - 1) and features (n, C - 1) of Fisherfaces' defaults.

    Returns None where this would not pay, or the data is degenerate and needs the general way.
    """
    count, n_classes = len(data.samples), len(data.classes)
    if (
        not data.is_wide
        or n_classes < 2
        or count < max(FEWEST_SAMPLES, FEWEST_PER_CLASS * n_classes)
    ):
        return None
    from scipy import linalg  # NumPy cannot compute only some eigenvectors

    mean, gram = centred_gram(data.samples)
    trace = float(np.trace(gram))
    smallest, vectors = linalg.eigh(gram.T, subset_by_index=(0, n_classes), check_finite=False)
    if rank(np.full(count, smallest[-1]), trace) == 0:
        return None
    dropped = vectors[:, :-1]

    # The solutions are combinations of the samples whose features are contrasts between classes.
    members = np.equal.outer(data.indices, np.arange(1, n_classes))
    contrasts = np.linalg.qr(members - members.mean(axis=0))[0]
    contrasts -= dropped @ (dropped.T @ contrasts)
    if np.linalg.eigvalsh(contrasts.T @ contrasts)[0] < 1e-6:  # class means coincide
        return None
    gram += (dropped * (trace / count)) @ dropped.T
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    coefficients = linalg.cho_solve(factor, contrasts, check_finite=False)

    squared_lengths, turn = eigenpairs(coefficients.T @ contrasts)
    orthonormal = turn / np.sqrt(squared_lengths)
    statistics = class_statistics(contrasts @ orthonormal, data.indices)
    mixture = orthonormal @ discriminants(statistics.between, statistics.within, trace / count)
    return mean, combine(data.samples, coefficients @ mixture), contrasts @ mixture
