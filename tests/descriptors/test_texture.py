import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from facelda.descriptors.texture import CELL_SIZES, texture

Y, X = np.mgrid[:64, :64] + 0.5


def random_view(seed):
    smooth = gaussian_filter(np.random.default_rng(seed).normal(size=(64, 64)), 1.2)
    return np.clip(128 + 40 * smooth / smooth.std(), 0, 255).astype(np.uint8)


def window(side, count, row, column, sigma):
    y, x = (
        np.mgrid[:side, :side]
        + 0.5
        - np.reshape([row + 0.5, column + 0.5], (2, 1, 1)) * side / count
    )
    weights = np.exp(-(x**2 + y**2) / (2 * sigma**2))
    return weights / weights.sum()


def pooled(image, count, sigma):
    cells = np.ndindex(count, count)
    sums = [(window(len(image), count, *cell, sigma) * image).sum() for cell in cells]
    return np.reshape(sums, (count, count))


def naive_gabor(view, wavelength, samples, cells):
    """Whole two-dimensional kernels, with no factoring and no sharing between angles."""
    light = np.log1p(view.astype(float))
    detail = light - pooled(light, 64, 2)
    detail /= np.sqrt(np.mean(detail**2)) + 1e-4
    maps = []
    for angle in np.arange(8) * np.pi / 8:
        wave = np.exp(2j * np.pi / wavelength * (X * np.cos(angle) + Y * np.sin(angle)))
        magnitude = np.abs(pooled(detail * wave, samples, 0.55 * wavelength))
        maps.append(pooled(magnitude, cells, 0.5 * samples / cells))
    maps = np.stack(maps, axis=-1)
    contrast = np.sqrt(pooled((maps**2).sum(axis=-1), cells, 1))[..., None]
    return np.sqrt(maps / (contrast + 0.2 * contrast.mean()))[:, : cells // 2]


def test_gabor_energy_matches_plain_filtering_of_a_view_and_its_mirror_image():
    view = random_view(0)
    expected = sum(naive_gabor(each, 12, 16, 10) for each in (view, view[:, ::-1]))
    np.testing.assert_allclose(texture(view[None])[0, 2048:2448], expected.ravel(), atol=1e-3)


def naive_codes(view):
    light = np.log1p(view.astype(float))
    orders = (0, 1), (1, 0), (1, 1), (0, 2), (2, 0)
    bits = [gaussian_filter(light, 1.1, order, truncate=6) > 0 for order in orders]
    codes = sum(bit << place for place, bit in enumerate(bits))
    tiles = [(codes == code).reshape(16, 4, 16, 4).mean(axis=(1, 3)) for code in range(32)]
    return np.sqrt(np.stack([pooled(tile, 10, 0.47 * 1.6) for tile in tiles], axis=-1))


def test_sign_codes_match_scipys_gaussian_derivatives():
    view = random_view(3)
    counts = sum(naive_codes(each) for each in (view, view[:, ::-1]))
    inner = texture(view[None])[0, 2448:4048].reshape(10, 5, 32)[2:-2, 2:]
    np.testing.assert_allclose(inner, 0.8 * counts[2:-2, 2:5], atol=0.05)


@given(st.integers(0, 1000))
def test_a_mirror_image_has_the_same_descriptor(seed):
    view = random_view(seed)
    one, other = texture(np.stack([view, view[:, ::-1]]))
    assert np.linalg.norm(one - other) < 1e-2 * np.linalg.norm(one)


def test_a_view_is_described_alike_alone_and_in_a_batch():
    views = np.stack([random_view(seed) for seed in range(5)])
    np.testing.assert_allclose(texture(views)[3], texture(views[3:4])[0], atol=1e-4)


def test_dimming_matters_far_less_than_content():
    view = random_view(1)
    base, dim, other = texture(np.stack([view, view // 2, random_view(2)]))
    assert np.linalg.norm(base - dim) < 0.15 * np.linalg.norm(base - other)


@pytest.mark.parametrize("shade", [0, 255])
def test_a_flat_view_has_a_finite_descriptor(shade):
    rows = texture(np.full((1, 64, 64), shade, np.uint8))
    assert rows.shape == (1, CELL_SIZES.sum())
    assert np.isfinite(rows).all()
