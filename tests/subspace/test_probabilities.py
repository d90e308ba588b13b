import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import softmax

from facelda.subspace.gallery import Gallery, Neighbours
from facelda.subspace.probabilities import led_by, likeliest_factors


@given(seed=st.integers(0, 999), n_classes=st.integers(1, 6))
def test_led_by_gives_the_winner_the_best_score_and_keeps_the_rest(seed, n_classes):
    random = np.random.default_rng(seed)
    scores, winners = random.normal(size=(9, n_classes)), random.integers(n_classes, size=9)
    found = led_by(scores, winners)
    assert_array_equal(found.argmax(axis=1), winners)
    assert_array_equal(np.sort(found), np.sort(scores))
    assert (found != scores).sum(axis=1).max() <= 2


def test_the_factors_that_made_the_labels_are_found():
    random = np.random.default_rng(0)
    scores = random.normal(size=(2, 5000, 3)) * [[[1]], [[1e6]]]
    chances = softmax(2 * scores[0] + 1e-6 * scores[1], axis=1)
    labels = random.multinomial(1, chances).argmax(axis=1)
    assert_allclose(likeliest_factors(scores, labels, np.full(5000, 1 / 5000)), [2, 1e-6], 0.1)


def test_without_an_error_half_of_one_is_expected():
    labels = np.arange(19) % 2
    [factor] = likeliest_factors(np.eye(2)[labels][None], labels, np.full(19, 1 / 19))
    assert_allclose(softmax([factor, 0])[1], 0.5 / 20, 1e-4)


def test_closeness_compares_each_class_by_its_nearest_row():
    probes, rows = np.split(np.random.default_rng(0).normal(size=(40, 3)), [10])
    labels = np.arange(30) % 4
    for metric, power in [("euclidean", 2), ("cosine", 1)]:
        nearest = np.transpose([cdist(probes, rows[labels == c], metric).min(1) for c in range(4)])
        search = Neighbours(Gallery(rows, labels), 1, metric)
        found = search.closeness(probes)
        assert_allclose(np.diff(found), -power * np.diff(np.log(nearest)), atol=1e-4)
        assert_array_equal(found.argmax(axis=1), search.winners(probes))
