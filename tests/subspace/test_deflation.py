import numpy as np
import pytest
from numpy.testing import assert_allclose

from facelda.subspace.deflation import deflated_fisherfaces
from facelda.subspace.one_dimensional import fisherfaces, weighted_lda
from facelda.subspace.training import TrainingSet
from tests.subspace.naive import make_rows


def repeat_a_few(rows, labels):
    rows[np.flatnonzero(labels == 0)[:2]] = rows[labels == 0][2]


def repeat_many(rows, labels):
    rows[labels == 0] = rows[labels == 0][0]


def share_a_mean(rows, labels):
    rows[labels == 1] += rows[labels == 0].mean(0) - rows[labels == 1].mean(0)


@pytest.mark.parametrize(
    ("spoil", "deflates"),
    [(None, True), (repeat_a_few, True), (repeat_many, False), (share_a_mean, False)],
)
@pytest.mark.parametrize("to_iterate", [1, 1000], ids=["Lanczos", "LAPACK"])
def test_the_shortcut_is_exact_or_declines(spoil, deflates, to_iterate, monkeypatch):
    monkeypatch.setattr("facelda.subspace.deflation.FEWEST_PER_CLASS_TO_ITERATE", to_iterate)
    monkeypatch.setattr("facelda.subspace.deflation.FEWEST_SAMPLES", 0)
    rows, labels = make_rows((10, 12), counts=[9, 12, 10, 14, 11])
    if spoil:
        spoil(rows, labels)
    data = TrainingSet(rows, labels)
    assert (deflated_fisherfaces(data) is not None) == deflates
    found = fisherfaces(data, n_components=3)
    expected = weighted_lda(data, n_components=3, weighting="uniform")
    assert_allclose(found.projection.axes, expected.projection.axes, atol=1e-8)
    assert_allclose(found.features, expected.projection.transform(rows), atol=1e-7)
