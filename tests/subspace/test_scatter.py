"""Class statistics, pair weights, shrinkage and the eigen-solver."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal

from facelda.subspace.eigen import discriminants
from facelda.subspace.shrinkage import shrunk
from facelda.subspace.statistics import class_statistics
from facelda.subspace.training import TrainingSet
from facelda.subspace.weights import PairWeights
from tests.subspace import naive
from tests.subspace.naive import TALL, make_images, make_rows


def assert_describes(statistics, images, labels):
    parts = naive.groups(images, labels)
    assert statistics.counts.tolist() == [len(part) for part in parts]
    assert_allclose(statistics.means, [part.mean(0) for part in parts])
    assert_allclose(statistics.spreads, [len(part) * part.var(0) for part in parts], atol=1e-9)
    assert_allclose(statistics.within, naive.within(images, labels))
    assert_allclose(statistics.between, naive.between(images, labels))
    assert_allclose(statistics.transposed().within, naive.within(images.mT, labels))


@given(cuts=st.sets(st.integers(1, 24), max_size=5))
def test_merged_parts_have_the_statistics_of_the_whole(cuts):
    images, labels = make_images((2, 4))
    data, *others = (
        TrainingSet(images[part], labels[part], two_sided=True, spreads=True)
        for part in np.split(np.arange(25), sorted(cuts))
    )
    for other in others:
        data = data.merged(other)
    assert_describes(data.statistics, images, labels)


def test_samples_can_be_taken_out_of_statistics():
    images, labels = make_images((2, 4))
    out = np.isin(np.arange(25), np.unique(labels, return_index=True)[1])
    whole, part = (
        class_statistics(images[rows], labels[rows], two_sided=True, spreads=True)
        for rows in (slice(None), out)
    )
    assert_describes(whole.merged(part, sign=-1), images[~out], labels[~out])


def test_a_feature_that_varied_only_in_the_samples_taken_out_is_constant():
    rows, labels = make_rows(TALL)
    rows[1:, 2] = 0.1
    rest = class_statistics(rows, labels).without(rows[:1], labels[:1])
    assert rest.variances[2] == 0
    assert_allclose(rest.within, naive.within(rows[1:], labels[1:]), atol=1e-12)


def test_float32_far_from_zero_is_summed_in_float64():
    rows, labels = make_rows(TALL)
    single = (rows + 1e5).astype(np.float32)
    expected = naive.within(single.astype(float), labels)
    assert_allclose(class_statistics(single, labels).within, expected, atol=1e-9)


@pytest.mark.parametrize("make", [make_rows, make_images])
@pytest.mark.parametrize("weighting", ["inverse-distance", "kullback-leibler", "apac", "callable"])
def test_weighted_scatter_is_the_sum_over_pairs(make, weighting):
    samples, labels = make(TALL)
    statistics = class_statistics(samples, labels, spreads=True)
    height = samples[0].size // samples.shape[-1]
    variances, axes = np.linalg.eigh(naive.within(samples, labels) / height)
    variances = shrunk(variances[::-1], 20 * height, variances.sum())[0][::-1]
    weight = {
        "inverse-distance": naive.inverse_distance(3),
        "kullback-leibler": naive.kullback_leibler(samples, labels, 3),
        "apac": naive.apac(axes * variances @ axes.T),
        "callable": lambda a, b: np.log1p(naive.distance(a, b)),
    }[weighting]
    found = PairWeights(np.log1p if weighting == "callable" else weighting, 3).between(statistics)
    assert_allclose(found, naive.between(samples, labels, weight))


@pytest.mark.parametrize("power", [2, 4])
def test_a_pair_of_coincident_means_adds_nothing(power):
    rows, labels = make_rows(TALL)
    rows[labels == 1] += rows[labels == 0].mean(0) - rows[labels == 1].mean(0)
    expected = naive.between(
        rows, labels, lambda a, b: 0 if (gap := naive.distance(a, b)) < 1e-9 else gap**-power
    )
    found = PairWeights("inverse-distance", power).between(class_statistics(rows, labels))
    assert_allclose(found, expected)


def test_thousands_of_classes_need_no_matrix_of_all_pairs():
    statistics = class_statistics(*make_rows(TALL, counts=[1] * 5000))
    tracemalloc.start()
    found = PairWeights("inverse-distance", 0).between(statistics)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000**2 * 8 / 2
    assert_allclose(found, statistics.between, atol=1e-9)


@pytest.mark.parametrize("count", [15, 40, 200])
def test_chosen_shrinkage_is_about_as_likely_as_the_best_by_explicit_leave_one_out(count):
    rows = np.random.default_rng(0).normal(size=(count, 20)) / np.arange(1, 21)
    variances = np.linalg.eigvalsh(rows.T @ rows / count)[::-1]

    def log_likelihood(amount):
        sphere = amount * variances.mean() * np.eye(20)
        models = ((rows.T @ rows - np.outer(row, row)) / (count - 1) for row in rows)
        return np.mean(
            [
                multivariate_normal.logpdf(row, cov=(1 - amount) * model + sphere)
                for row, model in zip(rows, models, strict=True)
            ]
        )

    best = max(map(log_likelihood, np.logspace(-3, 0, 10)))
    assert log_likelihood(shrunk(variances, count, variances.sum())[1]) > best - 0.1


@given(between_rank=st.integers(0, 6), within_rank=st.integers(0, 6), seed=st.integers(0, 999))
def test_discriminants_solve_the_equation_whatever_the_ranks(between_rank, within_rank, seed):
    random = np.random.default_rng(seed)
    between, within = (
        naive.square(random.normal(size=(n, 6))) for n in (between_rank, within_rank)
    )
    axes = discriminants(between, within, np.trace(between + within))
    gaps, spreads = (np.diag(axes.T @ matrix @ axes) for matrix in (between, within))
    assert_allclose(np.linalg.norm(axes, axis=0), 1)
    assert np.linalg.matrix_rank(axes) == 6
    assert_allclose(between @ axes * spreads, within @ axes * gaps, atol=1e-7)
    shares = gaps[:between_rank] / (gaps + spreads)[:between_rank]
    assert (np.diff(shares) < 1e-7).all()
