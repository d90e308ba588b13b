"""The decision rules, their probabilities, and the rest of scikit-learn's LDA interface."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import VotingClassifier
from sklearn.feature_selection import RFE
from sklearn.model_selection import cross_val_score

from facelda import (
    Eigenfaces,
    Fisherfaces,
    OptimizedLDA,
    ParameterError,
    RegularizedLDA,
    TwoDPCA,
    estimators,
)
from tests.subspace.naive import TALL, WIDE, make_images, make_rows

both_rules = pytest.mark.parametrize("rule", ["neighbors", "gaussian"])
shapes = pytest.mark.parametrize("shape", [WIDE, TALL], ids=["wide", "tall"])
CANCER = load_breast_cancer(return_X_y=True)


def shared_factors(count, width, shifted, second_share=0.5):
    """Unit noise, five factors, and some features shifted in the second class."""
    random = np.random.default_rng(0)
    labels = (random.random(count) < second_share).astype(int)
    rows = random.normal(size=(count, 5)) @ random.normal(size=(5, width))
    rows += random.normal(size=rows.shape)
    rows[labels == 1, :shifted] += 0.6
    return rows, labels


@shapes
@pytest.mark.parametrize(
    "settings",
    [{}, {"n_neighbors": 4, "metric": "cosine"}, {"rule": "gaussian"}, {"priors": [9, 1, 0, 1, 3]}],
    ids=str,
)
def test_all_answers_agree(estimator, shape, settings):
    images, labels = make_images(shape)
    probes = images + 4 * np.random.default_rng(1).normal(size=images.shape)
    chances = estimator.set_params(**settings).fit(images, labels).predict_proba(probes)
    assert_array_equal(chances.argmax(axis=1), estimator.predict(probes))
    assert_allclose(np.exp(estimator.predict_log_proba(probes)), chances)
    assert_allclose(softmax(estimator.decision_function(probes), axis=1), chances, atol=1e-12)


@shapes
@pytest.mark.parametrize("counts", [[9, 12], [5, 6, 7, 8]], ids=["two", "four"])
def test_the_gaussian_rule_is_its_coefficients(estimator, shape, counts):
    images, labels = make_images(shape, counts)
    estimator.set_params(rule="gaussian", priors=np.arange(1, len(counts) + 1))
    if len(counts) == 2:
        estimator.set_params(n_components=1)
    estimator.fit(images, labels)
    linear = images.reshape(len(images), -1) @ estimator.coef_.T + estimator.intercept_
    assert_allclose(linear.squeeze(), estimator.decision_function(images), atol=1e-6)


def test_a_training_array_that_changed_before_calibration_is_refused():
    rows, labels = make_rows(WIDE)
    model = RegularizedLDA().fit(rows, labels)
    rows /= 255
    with pytest.raises(ParameterError, match="changed since fit"):
        model.predict_proba(rows)


def test_the_gaussian_rule_ignores_the_number_of_neighbours():
    assert RegularizedLDA(rule="gaussian", n_neighbors=50).fit(*CANCER).score(*CANCER) > 0.95


def test_neighbours_have_no_coefficients():
    model = RegularizedLDA().fit(*CANCER)
    assert not hasattr(model, "coef_")
    assert not hasattr(model, "intercept_")


@both_rules
def test_priors_shift_the_odds_by_bayes_rule(rule):
    rows, _ = CANCER
    plain, shifted = (RegularizedLDA(rule=rule, priors=p).fit(*CANCER) for p in (None, [3, 1]))
    assert_allclose(plain.priors_, [212 / 569, 357 / 569])
    assert_allclose(shifted.priors_, [0.75, 0.25])
    change = shifted.decision_function(rows) - plain.decision_function(rows)
    assert_allclose(change, np.log(1 / 3) - np.log(357 / 212))
    assert shifted.predict(rows).sum() < plain.predict(rows).sum()


@pytest.mark.parametrize("model", [RegularizedLDA, Fisherfaces])
def test_with_many_samples_of_a_rare_class_it_is_classical_lda(model):
    rows, labels = shared_factors(20_000, 20, 15, second_share=0.03)
    ours = model(rule="gaussian").fit(rows, labels).predict_proba(rows)
    theirs = LinearDiscriminantAnalysis().fit(rows, labels).predict_proba(rows)
    assert np.abs(ours - theirs).mean() < 0.003


@both_rules
@pytest.mark.parametrize("name", estimators.__all__)
def test_confidence_matches_accuracy_on_wide_data(name, rule):
    rows, labels = shared_factors(1100, 200, 30)
    model = getattr(estimators, name)(rule=rule).fit(rows[:100], labels[:100])
    confidence = model.predict_proba(rows[100:]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(rows[100:], labels[100:]), abs=0.1)


def test_neighbours_stay_calibrated_when_only_some_samples_of_a_large_class_are_kept():
    rows, labels = shared_factors(12_000, 20, 15, second_share=0.03)
    model = RegularizedLDA().fit(rows[:9000], labels[:9000])
    confidence = model.predict_proba(rows[9000:]).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(rows[9000:], labels[9000:]), abs=0.015)


@both_rules
def test_shrinkage_reaches_outside_the_span_of_the_samples(rule):
    rows, labels = shared_factors(1100, 1000, 100)
    peer = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")
    ours, theirs = (
        model.fit(rows[:100], labels[:100]).score(rows[100:], labels[100:])
        for model in (RegularizedLDA(rule=rule), peer)
    )
    assert ours >= theirs - 0.01


def test_a_distant_class_does_not_call_for_shrinkage():
    assert RegularizedLDA().fit(*load_iris(return_X_y=True)).shrinkage_ < 0.1


@pytest.mark.parametrize(("rule", "factor"), [("gaussian", 1), ("neighbors", 1.3)])
def test_log_loss_beside_scikit_learns(rule, factor):
    ours, theirs = (
        -cross_val_score(model, *CANCER, scoring="neg_log_loss").mean()
        for model in (RegularizedLDA(rule=rule), LinearDiscriminantAnalysis())
    )
    assert ours <= factor * theirs


@pytest.mark.parametrize(
    "model", [Eigenfaces(24), Fisherfaces(n_principal=24), OptimizedLDA(n_eigenvectors=24)]
)
def test_settings_too_large_for_a_fold_are_still_calibrated(model):
    rows, labels = make_rows(WIDE)
    assert model.fit(rows, labels).predict_proba(rows).max(axis=1).mean() > 0.9


@pytest.mark.filterwarnings("error")
@given(
    name=st.sampled_from(estimators.__all__),
    counts=st.lists(st.integers(1, 4), min_size=2, max_size=4),
    width=st.integers(1, 12),
    seed=st.integers(0, 999),
)
def test_degenerate_binary_data_gives_probabilities(name, counts, width, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    rows = np.random.default_rng(seed).integers(0, 2, (len(labels), width))
    rows[0] = 1 - rows[1]
    for rule in ("neighbors", "gaussian"):
        model = getattr(estimators, name)(rule=rule).fit(rows, labels)
        chances = model.predict_proba(rows)
        assert_allclose(chances.sum(axis=1), 1)
        assert_allclose(chances[np.arange(len(rows)), model.predict(rows)], chances.max(axis=1))


@both_rules
def test_scikit_learns_tools_take_the_scores(rule):
    ours = RegularizedLDA(rule=rule)
    voters = [("ours", ours), ("other", Fisherfaces(rule=rule))]
    for model in (ours, CalibratedClassifierCV(ours), VotingClassifier(voters, voting="soft")):
        assert cross_val_score(model, *CANCER, scoring="roc_auc", cv=2).mean() > 0.98


def test_recursive_elimination_keeps_the_shifted_features():
    rows, labels = make_rows(TALL, counts=[100, 100])
    rows = np.hstack([rows[:, :1] + 9 * labels[:, None], rows[::-1, 1:]])
    selection = RFE(RegularizedLDA(rule="gaussian"), n_features_to_select=1).fit(rows, labels)
    assert selection.support_[0]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (Eigenfaces(3), PCA(3)),
        (TwoDPCA(3), PCA(3)),
        (Fisherfaces(1), LinearDiscriminantAnalysis(n_components=1)),
        (OptimizedLDA(weighting="uniform"), LinearDiscriminantAnalysis()),
        (estimators.TwoDLDA(2), LinearDiscriminantAnalysis()),
        (RegularizedLDA(shrinkage=0), LinearDiscriminantAnalysis()),
    ],
)
def test_explained_variance_is_scikit_learns(ours, theirs):
    wine = load_wine(return_X_y=True)
    assert_allclose(
        ours.fit(*wine).explained_variance_ratio_, theirs.fit(*wine).explained_variance_ratio_
    )


@shapes
def test_explained_variance_descends(estimator, shape):
    shares = estimator.fit(*make_images(shape)).explained_variance_ratio_
    assert shares.shape == (estimator.n_components_,)
    assert (np.diff(shares) <= 1e-9).all()
    assert 0 < shares.sum() <= 1 + 1e-9


@shapes
def test_inverse_transform_is_the_reconstruction(shape):
    images, labels = make_images(shape)
    rows = images.reshape(len(images), -1)
    ours, theirs = Eigenfaces(3).fit(rows, labels), PCA(3).fit(rows)
    expected = theirs.inverse_transform(theirs.transform(rows))
    assert_allclose(ours.inverse_transform(ours.transform(rows)), expected)
    whole = TwoDPCA(shape, two_sided=True).fit(images, labels)
    assert_allclose(whole.inverse_transform(whole.transform(images)), images)
