import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array
from sklearn.datasets import load_digits, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from facelda import (
    Eigenfaces,
    FaceldaError,
    Fisherfaces,
    OptimizedLDA,
    ParameterError,
    RegularizedLDA,
    TwoDLDA,
)
from facelda.subspace.methods import METHODS
from tests.subspace.naive import TALL, WIDE, make_images, make_rows

NAMES = np.array(["Ada", "Bo", "Cy", "Di", "Éa"])


@pytest.mark.parametrize("shape", [WIDE, TALL])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_gallery_is_the_transformed_training_set(estimator, shape, dtype):
    images, labels = make_images(shape)
    images = images.astype(dtype)
    features = estimator.fit(images, NAMES[labels]).transform(images.reshape(25, -1))
    assert features.dtype == estimator.gallery_.dtype == dtype
    assert_allclose(estimator.gallery_, features, atol=1e-4)
    assert_array_equal(estimator.gallery_labels_, NAMES[labels])
    assert estimator.score(images, NAMES[labels]) == 1


def test_defaults_are_those_of_the_method(estimator):
    images, labels = make_images(WIDE)
    plain = type(estimator)().fit(images, labels)
    assert_array_equal(plain.components_.T, METHODS[plain._method](images, labels).axes)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_prediction_is_nearest_neighbours_in_the_projection(metric):
    images, digits = load_digits().images, load_digits().target
    labels = digits % 2  # two classes and five voters leave no ties
    model = TwoDLDA(2, n_neighbors=5, metric=metric).fit(images[:900], labels[:900])
    peer = KNeighborsClassifier(5, metric=metric).fit(model.transform(images[:900]), labels[:900])
    assert_array_equal(model.predict(images[900:]), peer.predict(model.transform(images[900:])))


def test_without_shrinkage_it_is_scikit_learns_lda():
    rows, labels = load_wine(return_X_y=True)
    ours = RegularizedLDA(shrinkage=0).fit(rows, labels).components_
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(rows, labels).scalings_[:, :2].T
    assert_allclose(np.abs(ours), np.abs(theirs), rtol=1e-6)


def test_chosen_shrinkage_spares_features_of_very_different_sizes():
    assert cross_val_score(RegularizedLDA(), *load_wine(return_X_y=True)).mean() > 0.95


def test_grid_search_over_a_pipeline_with_pandas_output():
    table, labels = load_wine(return_X_y=True, as_frame=True)
    pipeline = make_pipeline(StandardScaler(), OptimizedLDA()).set_output(transform="pandas")
    search = GridSearchCV(pipeline, {"optimizedlda__n_eigenvectors": [1, 13]}, cv=3)
    search.fit(table, labels.map(NAMES.item))
    assert search.best_estimator_[-1].n_eigenvectors_ == 13
    assert list(search.transform(table).columns) == ["optimizedlda0", "optimizedlda1"]


def test_an_image_stack_gives_pandas_output():
    images, labels = make_images(WIDE)
    features = TwoDLDA(2).set_output(transform="pandas").fit_transform(list(images), labels)
    assert isinstance(features, pd.DataFrame)
    assert features.shape == (25, 12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [WIDE, TALL])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_bad_values_are_refused(estimator, shape, bad):
    images, labels = make_images(shape)
    spoilt = images.copy()
    spoilt[3, 1, 1] = bad
    estimator.fit(images, labels)
    for call in (estimator.score, estimator.partial_fit, estimator.fit):
        with pytest.raises(ParameterError, match="NaN"):
            call(spoilt, labels)
    with pytest.raises(NotFittedError):
        estimator.predict(images)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda X, y: Fisherfaces().predict(X), "not fitted"),
        (lambda X, y: Fisherfaces().fit(X, y[1:]), "25 samples .* 24 labels"),
        (lambda X, y: Fisherfaces().fit(X, y * 0), "1 class"),
        (lambda X, y: Fisherfaces().fit(X * 0, y), "do not vary"),
        (lambda X, y: Fisherfaces().fit(X, y + 0.5), "continuous"),
        (lambda X, y: Fisherfaces().fit(X[:2], np.array(["a", None])), "not supported"),
        (lambda X, y: Fisherfaces().fit(X[..., None], y), "grey images"),
        (lambda X, y: Fisherfaces().fit([X[0], X[1].T], y[:2]), "shape"),
        (lambda X, y: Fisherfaces().fit(csr_array(X[0]), y[:6]), "[Ss]parse"),
        (lambda X, y: Fisherfaces(metric="city").fit(X, y), "'cosine'"),
        (lambda X, y: Fisherfaces().predict_proba(X), "not fitted"),
        (lambda X, y: Fisherfaces(rule="vote").fit(X, y), "'gaussian'"),
        (lambda X, y: Fisherfaces(priors=[0.5, 0.5]).fit(X, y), "5 numbers"),
        (lambda X, y: Fisherfaces(priors=[2, -1, 0, 0, 0]).fit(X, y), "none negative"),
        (lambda X, y: Fisherfaces(priors=[1, [1, 1]]).fit(X, y), "5 numbers"),
        (lambda X, y: Fisherfaces(priors="equal").fit(X, y), "5 numbers"),
        (lambda X, y: Eigenfaces(3).fit(X, y).inverse_transform(X[0]), "8 columns.* 3"),
        (lambda X, y: Fisherfaces(n_neighbors=26).fit(X, y), "26 .* to 25"),
        (lambda X, y: Fisherfaces().fit(X, y).predict(X.mT), r"\(8, 6\), and were \(6, 8\)"),
        (lambda X, y: Fisherfaces().fit(X, y).transform(X[:, 1:]), "40 features"),
        (lambda X, y: Fisherfaces().fit(X, y).partial_fit(X, NAMES[y]), "text and numbers"),
    ],
)
def test_misuse_raises_our_error(misuse, message):
    with pytest.raises(FaceldaError, match=message):
        misuse(*make_images(WIDE))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [str, object])
def test_many_classes_of_one_sample_bring_no_warning(dtype):
    rows, labels = make_rows(WIDE, counts=[1] * 30)
    names = labels.astype(str).astype(dtype)
    assert Fisherfaces().fit(rows, names).score(rows, names) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("unit", "dtype"), [(1, np.float32), (1e60, float), (1e-60, float)])
def test_a_gallery_of_many_components_is_float32_where_that_is_accurate(unit, dtype):
    rows, labels = make_rows((7, 10), counts=[3] * 70)
    rows = (rows + 1e6) * unit
    model = RegularizedLDA().fit(rows, labels)
    assert model.gallery_.dtype == dtype
    assert_allclose(model.gallery_, model.transform(rows), atol=1e-4)
    assert model.score(rows, labels) == 1
