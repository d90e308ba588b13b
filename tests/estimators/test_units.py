"""A column's unit, or that of the whole table, must not spoil a result silently."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.model_selection import cross_val_score

from facelda import (
    DirectLDA,
    Eigenfaces,
    Fisherfaces,
    OptimizedLDA,
    ParameterError,
    RegularizedLDA,
    TwoDLDA,
    WeightedLDA,
    WeightedTwoDLDA,
    estimators,
)
from tests.subspace.naive import TALL, WIDE, make_rows

WINE, LABELS = load_wine(return_X_y=True)
TIMES = 1.7e12 + np.random.default_rng(0).uniform(0, 3e10, len(WINE))
every_class = pytest.mark.parametrize("name", estimators.__all__)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("redundant", [[], [WINE[:, 0] + WINE[:, 1], 0 * TIMES]])
@pytest.mark.parametrize(
    "model",
    [Fisherfaces, WeightedLDA, OptimizedLDA, RegularizedLDA, TwoDLDA, WeightedTwoDLDA],
)
def test_a_column_of_unix_times_does_no_harm(model, redundant):
    table = np.column_stack([WINE, TIMES, *redundant])
    assert cross_val_score(model(2), table, LABELS).mean() > 0.94


@pytest.mark.parametrize(
    ("model", "shape"),
    [
        (RegularizedLDA(), WIDE),
        (RegularizedLDA(), TALL),
        (RegularizedLDA(2, weighting="apac"), TALL),
        (Fisherfaces(rule="gaussian"), TALL),
        (WeightedLDA(2, weighting="kullback-leibler", rule="gaussian"), TALL),
        (TwoDLDA(4, rule="gaussian"), TALL),
    ],
)
def test_a_blind_method_gives_the_same_odds_in_any_units(model, shape):
    rows, labels = make_rows(shape)
    units = np.logspace(-20, 20, rows.shape[1])
    expected = clone(model).fit(rows, labels).predict_log_proba(rows + 1)
    found = model.fit(rows * units, labels).predict_log_proba((rows + 1) * units)
    assert_allclose(found, expected, rtol=1e-5, atol=1e-7)


@pytest.mark.parametrize(
    ("model", "shape"), [(Eigenfaces, TALL), (DirectLDA, TALL), (Fisherfaces, WIDE)]
)
def test_a_method_that_depends_on_units_warns_when_it_loses_features(model, shape):
    rows, labels = make_rows(shape)
    rows[:, 3] = TIMES[: len(rows)]
    with pytest.warns(UserWarning, match="Feature 3 .* standardise"):
        model().fit(rows, labels)


@pytest.mark.filterwarnings("error")
@every_class
@pytest.mark.parametrize(
    ("unit", "dtype"), [(1e20, np.float32), (1e-25, np.float32), (1e100, float), (1e-100, float)]
)
def test_the_whole_tables_unit_does_not_matter(name, unit, dtype):
    table, model = (WINE * unit).astype(dtype), getattr(estimators, name)()
    expected = clone(model).fit(WINE[::2], LABELS[::2])
    model.fit(table[::2], LABELS[::2])
    assert_array_equal(model.predict(table[1::2]), expected.predict(WINE[1::2]))
    assert_allclose(model.predict_proba(table[1::2]), expected.predict_proba(WINE[1::2]), atol=0.01)


@every_class
@pytest.mark.parametrize("shape", [WIDE, TALL])
@pytest.mark.parametrize("unit", [1e-200, 1e-155, 1e200])
def test_values_that_cannot_be_squared_are_refused(name, shape, unit):
    rows, labels = make_rows(shape)
    with pytest.raises(ParameterError, match="to square"):
        getattr(estimators, name)().fit(rows * unit, labels)
