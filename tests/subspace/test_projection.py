import numpy as np
import pytest
from numpy.testing import assert_allclose

from facelda import ParameterError
from facelda.subspace.projection import Projection

random = np.random.default_rng(0)
IMAGES, MEAN = random.normal(size=(7, 4, 5)), random.normal(size=(4, 5))
FLAT, RIGHT, LEFT = (random.normal(size=shape) for shape in [(20, 3), (5, 3), (4, 2)])
FORMS = [
    (Projection(MEAN.ravel(), FLAT), lambda image: image.ravel() @ FLAT),
    (Projection(MEAN, RIGHT), lambda image: image @ RIGHT),
    (Projection(MEAN, RIGHT, LEFT), lambda image: LEFT.T @ image @ RIGHT),
]


@pytest.mark.parametrize(("projection", "formula"), FORMS)
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_images_and_rows_become_rows_of_their_own_type(projection, formula, dtype):
    expected = [formula(image - MEAN).ravel() for image in IMAGES]
    restored = Projection.from_arrays(projection.arrays())
    for samples in (IMAGES.astype(dtype), IMAGES.reshape(7, 20).astype(dtype)):
        features = restored.transform(samples)
        assert features.dtype == dtype
        assert_allclose(features, expected, atol=1e-5)
    assert restored.transform(IMAGES[:0]).shape == (0, len(expected[0]))


@pytest.mark.parametrize(("projection", "formula"), FORMS)
def test_transposed_is_the_transpose_of_the_map(projection, formula):
    matrix = np.array([formula(pixel).ravel() for pixel in np.eye(20).reshape(20, 4, 5)])
    assert_allclose(projection.transposed(np.eye(projection.n_outputs)), matrix.T)


def test_basis_images():
    assert_allclose(FORMS[0][0].basis_images((4, 5))[1].ravel(), FLAT[:, 1])
    assert_allclose(FORMS[1][0].basis_images()[1], MEAN @ np.outer(RIGHT[:, 1], RIGHT[:, 1]))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: FORMS[0][0].transform(IMAGES[:, :3]), "15 features"),
        (lambda: FORMS[0][0].basis_images(), "20 pixels"),
        (lambda: FORMS[0][0].truncated(4), "from 1 to 3"),
        (lambda: Projection.from_arrays({"mean": MEAN}), "axes"),
        (lambda: Projection.from_arrays({"mean": MEAN, "axes": LEFT}), "do not fit"),
    ],
)
def test_misuse_is_named(misuse, message):
    with pytest.raises(ParameterError, match=message):
        misuse()
