import subprocess
import sys

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image
from scipy import linalg, stats
from scipy.spatial.distance import pdist

from facelda import ParameterError
from facelda.subspace.methods import METHODS
from facelda.subspace.neighbours import nearest
from tests.subspace import naive
from tests.subspace.naive import TALL, WIDE, assert_same_axes, make_images, make_rows

shapes = pytest.mark.parametrize("shape", [WIDE, TALL], ids=["wide", "tall"])
every_method = pytest.mark.parametrize("name", METHODS)


def principal_axes(rows):
    return naive.leading(naive.total(rows), min(len(rows) - 1, rows.shape[1]))


@shapes
def test_eigenfaces_are_the_eigenvectors_of_the_total_scatter(shape):
    rows, labels = make_rows(shape)
    assert_same_axes(METHODS["pca"](rows, labels).axes, principal_axes(rows))


@shapes
@pytest.mark.parametrize(("name", "power"), [("fisherfaces", 0), ("weighted-lda", 2)])
def test_fisherfaces_is_pca_then_lda(shape, name, power):
    rows, labels = make_rows(shape)
    pca = principal_axes(rows)[:, : len(rows) - 5]
    between = pca.T @ naive.between(rows, labels, naive.inverse_distance(power)) @ pca
    expected = pca @ naive.leading(between, 4, naive.within(rows @ pca, labels))
    assert_same_axes(METHODS[name](rows, labels).axes, naive.unit(expected))


@shapes
@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_direct_lda_whitens_between_then_spheres_within(shape, shrinkage):
    rows, labels = make_rows(shape)
    gaps, axes = linalg.eigh(naive.between(rows, labels))
    whitener = axes[:, -4:] / np.sqrt(gaps[-4:])
    spreads, turn = linalg.eigh(naive.within(rows @ whitener, labels))
    expected = whitener @ turn / np.sqrt((1 - shrinkage) * spreads + shrinkage * spreads.mean())
    assert_same_axes(METHODS["direct-lda"](rows, labels, shrinkage=shrinkage).axes, expected)


@shapes
@pytest.mark.parametrize("target", ["diagonal", "sphere"])
@pytest.mark.parametrize("weighting", ["uniform", "inverse-distance", "kullback-leibler"])
def test_regularized_lda_whitens_the_shrunk_scatter(shape, target, weighting):
    rows, labels = make_rows(shape)
    rows[0, :2] += [40, 12]  # heavy tails
    weight = {
        "uniform": naive.inverse_distance(0),
        "inverse-distance": naive.inverse_distance(2),
        "kullback-leibler": naive.kullback_leibler(rows, labels, 2),
    }[weighting]
    within = naive.within(rows, labels)
    variances = np.maximum(np.diag(within), rows.var(axis=0) / len(rows))
    diagonal = {
        "diagonal": variances * np.clip(stats.kurtosis(rows, fisher=False) / 4, 1, 3),
        "sphere": np.full(len(within), variances.mean()),
    }[target]
    between = naive.between(rows, labels, weight)
    expected = naive.leading(between, 4, 0.8 * within + 0.2 * np.diag(diagonal))
    parameters = {"shrinkage": 0.2, "target": target, "weighting": weighting}
    assert_same_axes(METHODS["regularized-lda"](rows, labels, **parameters).axes, expected)


def test_fisherfaces_stays_in_the_span_of_redundant_features():
    rows, labels = make_rows(TALL)
    rows = np.column_stack([rows, 5 * rows[:, 0] - rows[:, 1], np.ones(25)])
    pca = principal_axes(rows)[:, :9]
    between, within = (scatter(rows @ pca, labels) for scatter in (naive.between, naive.within))
    expected = naive.unit(pca @ naive.leading(between, 4, within))
    assert_same_axes(METHODS["fisherfaces"](rows, labels).axes, expected)


def naive_2d(name, images, labels):
    if name == "2d-pca":
        return naive.leading(naive.total(images), 3)
    between = naive.between(images, labels, naive.inverse_distance(2 * ("weighted" in name)))
    return naive.unit(naive.leading(between, 3, naive.within(images, labels)))


@pytest.mark.parametrize("name", ["2d-pca", "2d-lda", "weighted-2d-lda"])
def test_2d_methods_solve_each_side(name):
    images, labels = make_images(WIDE)
    found = METHODS[name](images, labels, n_components=(2, 3), two_sided=True)
    assert_same_axes(found.axes, naive_2d(name, images, labels))
    assert_same_axes(found.left_axes, naive_2d(name, images.mT, labels)[:, :2])
    one_sided = METHODS[name](images.reshape(25, -1), labels, n_components=3, image_shape=WIDE)
    assert one_sided.left_axes is None
    np.testing.assert_allclose(one_sided.axes, found.axes)


def test_2d_lda_puts_a_constant_column_last():
    images, labels = make_images(WIDE)
    images[:, :, 2] = 0.1
    axes = METHODS["2d-lda"](images, labels, n_components=8).axes
    np.testing.assert_allclose(axes[:, -1], np.eye(8)[2], atol=1e-9)
    reduced = naive_2d("2d-lda", np.delete(images, 2, axis=2), labels)
    assert_same_axes(np.delete(axes, 2, axis=0)[:, :3], reduced)


def distances(name, images, labels):
    found = pdist(METHODS[name](images, labels).transform(images))
    return found / found.max()


@shapes
@every_method
@pytest.mark.parametrize(
    ("unit", "offset"), [(1 / 255, 0), (1e-12, 0), (1e12, 0), (1, -10), (1, 1e8)]
)
def test_unit_and_offset_do_not_matter(shape, name, unit, offset):
    images, labels = make_images(shape)
    moved = distances(name, images * unit + offset, labels)
    np.testing.assert_allclose(moved, distances(name, images, labels), atol=1e-5)


@pytest.mark.parametrize("name", [name for name in METHODS if "2d" not in name])
def test_constant_features_do_not_matter_though_they_make_the_data_wide(name):
    rows, labels = make_rows(TALL)
    padded = np.hstack([rows, np.full((25, 30), 1e9 + 0.1)])
    np.testing.assert_allclose(
        distances(name, padded, labels), distances(name, rows, labels), atol=1e-6
    )


@shapes
@every_method
@pytest.mark.parametrize("copies", [1, 3])
def test_one_distinct_sample_per_class_keeps_the_classes_apart(shape, name, copies):
    images, labels = make_images(shape, counts=[1] * 5)
    projection = METHODS[name](np.repeat(images, copies, axis=0), np.repeat(labels, copies))
    found, _ = nearest(projection.transform(images + 0.01), projection.transform(images))
    assert found.ravel().tolist() == [0, 1, 2, 3, 4]


@shapes
@every_method
def test_coincident_means_cost_no_component(shape, name):
    images, labels = make_images(shape)
    expected = METHODS[name](images, labels).n_components
    for label in range(1, 5):  # until all five coincide
        images[labels == label] += images[labels == 0].mean(0) - images[labels == label].mean(0)
        axes = METHODS[name](images, labels).axes
        assert np.linalg.matrix_rank(axes) == min(expected, axes.shape[1])
        assert name == "pca" or axes.shape[1] == expected


@pytest.mark.filterwarnings("error")
@given(
    counts=st.lists(st.integers(1, 4), min_size=2, max_size=5),
    shape=st.tuples(st.integers(1, 4), st.integers(1, 4)),
    weighting=st.sampled_from(["inverse-distance", "kullback-leibler", "apac"]),
    seed=st.integers(0, 999),
)
@example(counts=[1, 3], shape=(1, 3), weighting="apac", seed=1)  # a fold of equal samples
def test_degenerate_binary_data_gives_finite_axes_by_the_sign_rule(counts, shape, weighting, seed):
    labels = np.repeat(np.arange(len(counts)), counts)
    images = np.random.default_rng(seed).integers(0, 2, (len(labels), *shape))
    images[0] = 1 - images[1]
    for name, fit in METHODS.items():
        weighted = name.startswith(("weighted", "optimized", "regularized"))
        axes = fit(images, labels, **({"weighting": weighting} if weighted else {})).axes
        assert np.isfinite(axes).all()
        assert (axes.max(axis=0) > 0.999 * np.abs(axes).max(axis=0)).all()


@every_method
def test_truncating_equals_fitting_fewer_components(name):
    images, labels = make_images(WIDE)
    fixed = {"n_eigenvectors": 22} if name == "optimized-lda" else {}
    fewer = METHODS[name](images, labels, n_components=2, **fixed)
    np.testing.assert_allclose(METHODS[name](images, labels, **fixed).truncated(2).axes, fewer.axes)


@every_method
def test_small_blocks_change_nothing(name, monkeypatch):
    for images, labels in (make_images((10, 12)), make_images(TALL, counts=[30] * 5)):
        whole = METHODS[name](images, labels)
        with monkeypatch.context() as patch:
            patch.setattr("facelda.subspace.arrays.BLOCK_ENTRIES", 1)
            assert_same_axes(METHODS[name](images, labels).axes, whole.axes)


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("pca", {"n_components": 25}, "n_components=25 .* to 24"),
        ("fisherfaces", {"n_components": 5}, "n_components=5 .* to 4"),
        ("fisherfaces", {"n_components": 1.5}, "n_components=1.5"),
        ("fisherfaces", {"n_principal": 0}, "n_principal=0 .* to 24"),
        ("optimized-lda", {"n_components": 5}, "n_components=5 .* to 4"),
        ("optimized-lda", {"n_eigenvectors": 21, "scatter": "within"}, "=21 .* to 20"),
        ("optimized-lda", {"scatter": "both"}, "'total', 'within'"),
        ("regularized-lda", {"shrinkage": 2}, "shrinkage=2 .* 0 to 1"),
        ("regularized-lda", {"target": "cube"}, "'cube' .* 'sphere'"),
        ("weighted-lda", {"weighting": "near"}, "'near' .* 'apac'"),
        ("weighted-lda", {"weighting": np.negative}, "at least 0"),
        ("weighted-lda", {"weighting": np.zeros_like}, "the weight 0"),
        ("weighted-lda", {"power": -1}, "power=-1"),
        ("2d-lda", {"n_components": 9}, "n_components=9 .* to 8"),
        ("2d-lda", {"n_components": (2, 2)}, "two_sided=True"),
        ("2d-pca", {"image_shape": (8, 6)}, r"\(8, 6\) .* \(6, 8\)"),
    ],
)
def test_an_impossible_request_names_the_value_and_the_limit(name, parameters, message):
    with pytest.raises(ParameterError, match=message):
        METHODS[name](*make_images(WIDE), **parameters)


def test_long_rows_need_an_image_shape():
    with pytest.raises(ParameterError, match="give image_shape"):
        METHODS["2d-lda"](*make_rows((50, 50)))


@pytest.mark.parametrize("size", [(23, 28), (92, 112)])
def test_no_method_collapses_on_two_faces_per_person(faces, size):
    paths = [faces / "orl" / f"s{s}" / f"{i}.pgm" for s in range(1, 41) for i in range(1, 11)]
    images = np.stack([Image.open(path).resize(size) for path in paths]).astype(float)
    labels = np.repeat(np.arange(40), 10)
    places = np.random.default_rng(0).permuted(np.tile(np.arange(10), (400, 1)), axis=1)
    for name, fit in METHODS.items():
        hits = []
        for train in places.reshape(10, 400) < 2:
            features = fit(images[train], labels[train]).transform(images)
            found, _ = nearest(features[~train], features[train])
            hits.append(labels[train][found[:, 0]] == labels[~train])
        assert np.mean(hits) >= 0.75, name


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("facelda.subspace.projection, facelda.subspace.neighbours", {"scipy", "sklearn", "dask"}),
        ("facelda.estimators", {"dask"}),
    ],
)
def test_imports_stay_light(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not unwanted & set(loaded)
