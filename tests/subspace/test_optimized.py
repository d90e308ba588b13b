import numpy as np
import pytest
from scipy import linalg

from facelda.subspace.optimized import OptimizedPath
from tests.subspace import naive
from tests.subspace.naive import TALL, WIDE, assert_same_axes, make_rows


@pytest.mark.parametrize("scatter", ["total", "within"])
@pytest.mark.parametrize(("shape", "e"), [(WIDE, 2), (WIDE, 11), (WIDE, 20), (TALL, 6), (TALL, 9)])
def test_agrees_with_the_papers_equations_6_and_8(scatter, shape, e):
    rows, labels = make_rows(shape)
    between = naive.between(rows, labels, naive.inverse_distance(2))
    betas, b = linalg.eigh(between)
    lambdas, u = linalg.eigh(naive.within(rows, labels) + (scatter == "total") * between)
    matrix = sum(
        np.outer(betas[-j] / lambdas[-i] * (u[:, -i] @ b[:, -j]) * u[:, -i], b[:, -j])
        for j in range(1, 5)
        for i in range(1, e + 1)
    )
    values, vectors = linalg.eig(matrix)
    expected = vectors[:, np.argsort(-values.real)[: min(e, 4)]].real
    path = OptimizedPath.of(rows, labels, scatter=scatter, between_scale=1)
    assert_same_axes(path.projection(e).axes, expected)


@pytest.mark.parametrize("between_scale", [1, "auto"])
def test_the_total_scatter_keeps_its_extra_directions_in_0_to_255(between_scale):
    rows, labels = make_rows(WIDE)
    path = OptimizedPath.of(rows * 100, labels, between_scale=between_scale)
    assert (path.within_rank, path.rank) == (20, 24)
    assert path.candidates() == [20, 21, 22, 23, 24]

    axes = path.projection(24).axes
    np.testing.assert_allclose(naive.within(rows @ axes, labels), 0, atol=1e-10)
    np.testing.assert_allclose(axes.T @ axes, np.eye(4), atol=1e-9)


def test_candidates_start_at_100_when_the_within_rank_is_larger():
    path = OptimizedPath.of(*make_rows((15, 15), counts=[29] * 5))
    assert path.candidates() == [100, 111, 122, 133, 144]


def test_both_scatters_agree_up_to_the_within_rank():
    rows, labels = make_rows(WIDE)
    total, within = (OptimizedPath.of(rows, labels, scatter=s) for s in ("total", "within"))
    assert_same_axes(total.projection(15).axes, within.projection(15).axes, 1e-3)


def test_auto_reaches_the_null_space_when_pairs_differ_mostly_by_nuisance():
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(20), 2)
    nuisance = 3 * random.normal(size=(40, 4)) @ random.normal(size=(4, 200))
    rows = random.normal(size=(20, 200))[labels] + nuisance + 0.3 * random.normal(size=(40, 200))
    path = OptimizedPath.of(rows, labels)
    assert path.choose() >= path.candidates()[3]


def test_auto_stops_early_when_the_small_eigenvalues_are_noise():
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(20), 10)
    rows = 0.3 * random.normal(size=(200, 180))
    rows[:, :15] += 2 * random.normal(size=(20, 15))[labels] + random.normal(size=(200, 15))
    path = OptimizedPath.of(rows, labels)
    assert path.choose() <= path.candidates()[1]


def test_auto_leaves_room_for_the_components_asked_for():
    rows, labels = make_rows(WIDE, counts=[2, 2, 1, 1, 1, 1, 1, 1])
    assert OptimizedPath.of(rows, labels).projection("auto", 7).n_components == 7
