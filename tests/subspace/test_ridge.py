import numpy as np
import pytest
from scipy.linalg import eigh

from facelda.subspace.ridge import RidgedScatter

SHAPES = [(12, 40), (60, 15), (300, 400), (400, 200)]


def problem(count, width):
    rng = np.random.default_rng(count)
    residuals = rng.normal(size=(count, width)) * 0.9 ** np.arange(width)
    means = rng.normal(size=(6, width))
    return residuals, means - means.mean(axis=0), np.eye(width) + residuals.T @ residuals / 0.7


@pytest.mark.parametrize("shape", SHAPES)
def test_solve_is_the_dense_inverse(shape):
    residuals, means, dense = problem(*shape)
    solved = RidgedScatter(residuals, 0.7).solve(means)
    np.testing.assert_allclose(solved, means @ np.linalg.inv(dense), atol=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("evenness", [0, 0.6])
def test_discriminants_solve_the_generalised_eigenproblem(shape, evenness):
    residuals, means, dense = problem(*shape)
    ratios, vectors = eigh(means.T @ means, dense)
    expected = vectors[:, :-6:-1] * ratios[:-6:-1] ** (-evenness / 2)
    axes = RidgedScatter(residuals, 0.7).discriminants(means, evenness, most=9)
    np.testing.assert_allclose(np.abs(axes), np.abs(expected), atol=1e-8)


@pytest.mark.parametrize("shape", SHAPES)
def test_nuisance_factor_approximates_the_inverse(shape):
    residuals, _, dense = problem(*shape)
    factor = RidgedScatter(residuals, 0.7).nuisance_factor(64)
    assert len(factor) <= 64
    exact = min(shape) <= 64
    inverse = np.eye(shape[1]) - factor.T @ factor
    np.testing.assert_allclose(inverse, np.linalg.inv(dense), atol=1e-9 if exact else 2e-3)


def test_coincident_means_give_no_axes():
    residuals, means, _ = problem(12, 40)
    assert RidgedScatter(residuals, 0.7).discriminants(0 * means, 0.6, most=9).shape == (40, 0)
