import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from sklearn.metrics import roc_curve, top_k_accuracy_score

from facelda.experiments import metrics

tied_scores = st.lists(st.integers(0, 8), min_size=1, max_size=30).map(lambda x: np.array(x, float))


def reference_roc(genuine, impostor):
    truth = [1] * len(genuine) + [0] * len(impostor)
    return roc_curve(truth, [*genuine, *impostor], drop_intermediate=False)[:2]


def test_rank_curve_is_top_k_accuracy():
    generator = np.random.default_rng(0)
    scores, truth = generator.normal(size=(200, 6)), generator.integers(6, size=200)
    expected = [top_k_accuracy_score(truth, scores, k=k) for k in range(1, 6)]
    assert metrics.rank_curve(metrics.ranks(scores, truth), 5) == pytest.approx(expected)


def test_rank_one_is_argmax_under_ties():
    generator = np.random.default_rng(0)
    scores, truth = generator.integers(3, size=(200, 4)), generator.integers(4, size=200)
    assert ((metrics.ranks(scores, truth) == 1) == (scores.argmax(axis=1) == truth)).all()


def test_a_probe_without_a_score_is_never_ranked():
    places = metrics.ranks(np.array([[-np.inf, -np.inf], [0, 1]]), np.array([0, 0]))
    assert list(metrics.rank_curve(places, 2)) == [0, 0.5]


@given(tied_scores, tied_scores)
def test_roc_and_equal_error_rate_agree_with_scikit_learn(genuine, impostor):
    false, true = reference_roc(genuine, impostor)
    np.testing.assert_allclose(metrics.roc(genuine, impostor), (false, true), atol=1e-12)
    steps = np.arange(len(false))
    step = brentq(lambda s: np.interp(s, steps, false + true - 1), 0, steps[-1])
    expected = np.interp(step, steps, false)
    assert metrics.equal_error_rate(genuine, impostor) == pytest.approx(expected, abs=1e-9)


@given(tied_scores, tied_scores, st.integers(0, 100))
def test_accept_rate_is_the_best_within_the_false_accept_rate(genuine, impostor, percent):
    false, true = reference_roc(genuine, impostor)
    expected = true[false <= percent / 100 + 1e-12].max()
    assert metrics.accept_rate_at(genuine, impostor, percent / 100) == pytest.approx(expected)


def test_photos_without_a_face_are_false_rejects_at_every_threshold():
    genuine, impostor = np.array([5, 5, 5, -np.inf]), np.array([0, 0, 0, -np.inf])
    assert metrics.accept_rate_at(genuine, impostor, 1) == 0.75
    assert metrics.equal_error_rate(genuine, impostor) == 0.25


def test_open_set_rate_needs_the_right_name_and_the_score():
    known, is_right = np.array([9.5, 9.5, 8.5, 1]), np.array([True, False, True, True])
    strangers = np.arange(10.0)
    assert metrics.open_set_rate(known, is_right, strangers, 0.05) == 0.25
    assert metrics.open_set_rate(known, is_right, strangers, 0.1) == 0.5
