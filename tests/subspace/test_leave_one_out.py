import numpy as np
import pytest
from numpy.testing import assert_allclose

from facelda.subspace.leave_one_out import left_out_of_gram
from tests.subspace import naive
from tests.subspace.naive import TALL, WIDE, make_rows


@pytest.mark.parametrize("shape", [WIDE, TALL], ids=["wide", "tall"])
def test_distances_are_those_of_refitting_without_each_sample(shape):
    rows, labels = make_rows(shape, counts=[2, 6, 1, 4])
    ridges = np.array([0.01, 30])

    def refitted(i, ridge):
        rest, names = np.delete(rows, i, axis=0), np.delete(labels, i)
        scatter = len(rest) * naive.within(rest, names) + ridge * np.eye(rows.shape[1])
        gaps = [rows[i] - group.mean(axis=0) for group in naive.groups(rest, names)]
        return [gap @ np.linalg.solve(scatter, gap) for gap in gaps]

    expected = [[refitted(i, ridge) for i in np.flatnonzero(labels != 2)] for ridge in ridges]
    assert_allclose(left_out_of_gram(rows @ rows.T, labels).distances(ridges), expected, rtol=1e-6)
