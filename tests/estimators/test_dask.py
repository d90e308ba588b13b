import os

import dask.array as da
import numpy as np
import pytest
from distributed import Client
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from facelda import ParameterError, RegularizedLDA, TwoDPCA
from tests.subspace.naive import TALL, WIDE, make_images, make_rows


@pytest.fixture(scope="module", autouse=True)
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with Client(n_workers=2, threads_per_worker=1, **options) as client:
        assert len({os.getpid(), *client.run(os.getpid).values()}) == 3
        yield


@pytest.mark.parametrize(("shape", "count"), [(WIDE, 5), (TALL, 30)], ids=["wide", "tall"])
def test_a_cluster_gives_the_in_memory_projection(estimator, shape, count):
    images, labels = make_images(shape, counts=[count] * 5)
    names = np.array(list("abcde"))[labels]
    lazy = da.from_array(images, chunks=(count - 1, -1, -1))
    expected = clone(estimator).fit(images, names).transform(images)
    estimator.fit(lazy, da.from_array(names, chunks=11))
    features, predicted = estimator.transform(lazy), estimator.predict(lazy)
    assert isinstance(features, da.Array)
    assert (features.shape, predicted.shape) == (expected.shape, names.shape)
    assert_allclose(features.compute(), expected, atol=1e-6)
    assert_array_equal(predicted.compute(), estimator.predict(images))


@pytest.mark.parametrize("rule", ["gaussian", "neighbors"])
@pytest.mark.parametrize("counts", [[9, 8], [700, 40, 400]], ids=["two", "more than are kept"])
def test_probabilities_are_lazy_and_the_gaussian_ones_are_those_in_memory(rule, counts):
    rows, labels = make_rows(WIDE, counts)
    lazy = da.from_array(rows, chunks=(len(rows) // 3, -1))
    model = RegularizedLDA(rule=rule).fit(lazy, labels)
    peer = clone(model).fit(rows, labels) if rule == "gaussian" else model
    for method in ("predict", "predict_proba", "predict_log_proba", "decision_function"):
        found, expected = getattr(model, method)(lazy), getattr(peer, method)(rows)
        assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
        assert_allclose(found.compute(), expected, rtol=1e-6, atol=1e-9)


def test_lazy_outputs_turn_back_into_lazy_images():
    images, labels = make_images(TALL)
    model = TwoDPCA().fit(images, labels)
    restored = model.inverse_transform(model.transform(da.from_array(images, chunks=10)))
    assert restored.shape == images.shape
    assert_allclose(restored.compute(), images)


def test_split_features_and_unknown_or_empty_chunks():
    rows, labels = make_rows(TALL, counts=[20] * 3)
    rows = rows.astype(np.float32)
    wanted = (np.arange(60) % 7 > 0) & (np.arange(60) // 10 != 2)
    whole = RegularizedLDA().fit(rows[wanted], labels[wanted])
    for chunks in [(10, 4), (10, 9)]:
        lazy = da.from_array(rows, chunks=chunks)[da.from_array(wanted, chunks=10)]
        model = RegularizedLDA().fit(lazy, labels[wanted])
        assert_allclose(model.components_, whole.components_, atol=1e-6)
        assert model.transform(lazy).compute().dtype == np.float32
        assert model.score(lazy, labels[wanted]) == model.score(rows[wanted], labels[wanted])


def test_a_bad_value_on_a_worker_raises_our_error():
    rows, labels = make_rows(TALL)
    rows[20, 3] = np.nan
    with pytest.raises(ParameterError, match="NaN"):
        RegularizedLDA().fit(da.from_array(rows, chunks=(10, -1)), labels)
