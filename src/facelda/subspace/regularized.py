"""Regularised LDA: discriminants of a within-class scatter that is shrunk towards a target.

The features are first scaled so that the target is the identity. Shrinking is then a ridge.
"""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .checks import check_choice, check_number
from .eigen import eigenpairs, has_full_rank, rank, restricted
from .gram import centred_gram, class_contrasts
from .leave_one_out import gram_shrinkage, scatter_shrinkage
from .one_dimensional import leading, whitened_mean_basis
from .principal import Space, gram_space, sample_space, spanned_space
from .scaling import TARGETS
from .shrinkage import LEAST
from .target import whitening_scales
from .training import Solution, TrainingSet, check_classes
from .weights import Weighting


def regularized_lda(
    data: TrainingSet,
    *,
    n_components: int | None = None,
    shrinkage: float | str = "auto",
    target: str = "diagonal",
    weighting: Weighting = "uniform",
    power: float = 2.0,
) -> Solution:
    """Discriminants of Sw shrunk towards its diagonal or a sphere, scaled to whiten it."""
    check_choice("target", target, TARGETS)
    amount = None if shrinkage == "auto" else check_number("shrinkage", shrinkage, 0, 1)
    scales = whitening_scales(data, target)
    if data.is_wide:
        mean, gram = centred_gram(data.samples, scales)
        amount = gram_shrinkage(gram, data.indices) if amount is None else amount
        # Pair weights may need the scatter outside the span of the solutions.
        narrowed = weighting == "uniform" and _solution_space(data, mean, gram, scales, amount)
        space = narrowed or gram_space(data, mean, gram, scales)
    else:
        space = spanned_space(data, scales)
    statistics = space.statistics
    check_classes(statistics)

    spreads, axes = eigenpairs(statistics.within)
    if amount is None:
        amount = scatter_shrinkage(space, spreads, axes)
    if rank(spreads, statistics.variance) < len(spreads):
        amount = max(amount, LEAST)
    whitening = ((1 - amount) * spreads[:, None] + amount) ** -0.5
    vectors = axes @ (whitened_mean_basis(statistics, axes, whitening) * whitening)
    between = space.weights(weighting, power).between(statistics)
    strengths, turn = eigenpairs(restricted(between, vectors))
    solution = space.solution(leading(vectors @ turn, n_components), strengths, shrinkage=amount)
    return replace(solution, target=None)


def _solution_space(
    data: TrainingSet, mean: Floats, gram: Floats, scales: Floats, amount: float
) -> Space | None:
    """The C - 1 dimensions that hold the discriminants, if the samples are independent.

    They are those of a ridge regression on the classes, which needs no eigenvectors.
    """
    count = len(gram)
    # Centring left the constant vector an eigenvalue of zero. Make that an average one.
    system = gram + np.trace(gram) / count**2
    if len(data.classes) < 2 or not has_full_rank(system):
        return None
    system *= 1 - amount
    system[np.diag_indices(count)] += amount * count
    coefficients = np.linalg.qr(np.linalg.solve(system, class_contrasts(data.indices)))[0]
    points = gram @ coefficients
    squared_lengths, turn = eigenpairs(coefficients.T @ points)
    orthonormal = turn / np.sqrt(squared_lengths)
    return sample_space(data, mean, coefficients @ orthonormal, points @ orthonormal, scales)
