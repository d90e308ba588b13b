import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from facelda.subspace.neighbours import nearest, squared_distances, vote


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("block_entries", [600, 2**20])
def test_nearest_agrees_with_sorting_all_distances(metric, block_entries, monkeypatch):
    monkeypatch.setattr("facelda.subspace.arrays.BLOCK_ENTRIES", block_entries)
    probes, gallery = np.split(np.random.default_rng(0).normal(size=(351, 6)), [300])
    expected = cdist(probes, gallery, metric)
    indices, distances = nearest(probes, gallery, 4, metric)
    assert_array_equal(indices, expected.argsort(axis=1)[:, :4])
    assert_allclose(distances, np.sort(expected, axis=1)[:, :4])
    assert_allclose(squared_distances(probes, gallery), cdist(probes, gallery) ** 2)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("unit", [1e-25, 1e20])
def test_rows_whose_squares_leave_float32(metric, unit):
    rows = (np.random.default_rng(0).normal(size=(40, 6)) * unit).astype(np.float32)
    expected = cdist(rows[:10], rows[10:], metric)
    indices, distances = nearest(rows[:10], rows[10:], 1, metric)
    assert_array_equal(indices.ravel(), expected.argmin(axis=1))
    assert_allclose(distances.ravel(), expected.min(axis=1), rtol=1e-4)


def test_a_row_of_zeros_has_cosine_zero_and_ties_go_to_the_earlier_row():
    indices, distances = nearest(np.zeros((1, 2)), np.array([[1.0, 0], [0, 0]]), 2, "cosine")
    assert (indices.tolist(), distances.tolist()) == ([[0, 1]], [[1, 1]])


def test_a_million_gallery_rows_need_little_memory():
    gallery = np.random.default_rng(0).standard_normal((1_000_000, 12), np.float32)
    tracemalloc.start()
    indices, _ = nearest(gallery[::10_000], gallery)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(indices[:, 0], np.arange(0, 1_000_000, 10_000))
    assert peak < gallery.nbytes / 2


def test_the_majority_wins_and_a_tie_goes_to_the_nearest():
    assert vote(np.array([[5, 2, 2, 7], [5, 2, 2, 5], [9, 8, 7, 6]])).tolist() == [2, 5, 9]
