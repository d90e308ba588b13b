import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelda.subspace.similarity import cohort_normalised, log_cosine, whitened_lengths


def test_log_cosine_is_minus_the_log_of_half_the_squared_distance():
    one, other = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 2)))[0].T
    mixed = 0.6 * one + 0.8 * other
    assert log_cosine(one @ mixed) == pytest.approx(-np.log(((one - mixed) ** 2).sum() / 2))


def test_whitened_lengths_follow_the_inner_product():
    rows, factor = np.split(np.random.default_rng(0).normal(0, 0.2, (7, 6)), [5])
    metric = np.eye(6) - factor.T @ factor
    expected = [np.sqrt(row @ metric @ row) for row in rows]
    assert whitened_lengths(rows, factor).ravel() == pytest.approx(expected)


@given(st.integers(1, 12), st.integers(1, 9), st.integers(0, 99))
def test_cohort_normalisation_takes_the_mean_of_the_runners_up(classes, cohort, seed):
    similarities = np.random.default_rng(seed).normal(size=(4, classes))
    runners_up = [sorted(row, reverse=True)[1 : 1 + cohort] or [0] for row in similarities]
    expected = similarities - 0.5 * np.mean(runners_up, axis=1, keepdims=True)
    assert cohort_normalised(similarities, cohort, 0.5) == pytest.approx(expected)
