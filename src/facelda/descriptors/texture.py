"""The texture descriptor: Gabor energy, sign codes and coarse brightness, pooled in cells.

Every filter is separable, so filtering and pooling are matrix products. A batch is laid out as
(row, face, column), which makes each of them one product for all its faces. Each map is added
to its mirror image and half is kept: a face and its reflection get the same descriptor.

Points of naming lost without each part, at most: Gabor energy 32, sign codes 6, brightness 1.6.
"""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from facelda.subspace.arrays import Floats

SIDE = 64
ORIENTATIONS = 8
GABOR_SCALES = ((4, 32, 16), (7, 24, 16), (12, 16, 10))  # wavelength, samples, cells across
CODE_ORDERS = ((0, 1), (1, 0), (1, 1), (0, 2), (2, 0))  # derivatives down and across, a bit each
CODES = 2 ** len(CODE_ORDERS)
CODE_TILES, CODE_CELLS = 16, 10
BRIGHTNESS_CELLS = 12

# How many features each cell holds, in the descriptor's order.
CELL_SIZES = np.repeat(
    [ORIENTATIONS] * len(GABOR_SCALES) + [CODES, 1],
    [n * n // 2 for n in (*(scale[2] for scale in GABOR_SCALES), CODE_CELLS, BRIGHTNESS_CELLS)],
)
FINEST = ORIENTATIONS * GABOR_SCALES[0][2] ** 2 // 2  # the features of the shortest wavelength

_LOG = np.log1p(np.arange(256, dtype=np.float32))
_TINY = np.float32(1e-6)


def texture(views: NDArray[np.uint8]) -> Floats:
    """Describe grey views (n, 64, 64) as float32 rows (n, 4120)."""
    batch = np.ascontiguousarray(views.transpose(1, 0, 2))
    light = _LOG.take(batch)  # lighting multiplies, so its logarithm filters out
    detail = light - _smooth(light, _gaussians(SIDE, SIDE, 2.0))
    detail /= np.sqrt(np.einsum("ifj,ifj->f", detail, detail))[:, None] / SIDE + 1e-4
    parts = [_gabor_energy(detail, *scale) for scale in GABOR_SCALES]
    parts += [0.8 * _sign_codes(light), 0.3 * _brightness(batch)]
    return np.concatenate([part.reshape(len(views), -1) for part in parts], axis=1)


def per_feature(values: Floats) -> Floats:
    """Spread a map (64, 64) over the features (4120,): each gets the mean under its cell."""
    grids = *(scale[2] for scale in GABOR_SCALES), CODE_CELLS, BRIGHTNESS_CELLS
    maps = (_pooling(SIDE, cells) @ values @ _pooling(SIDE, cells).T for cells in grids)
    halves = [_folded(each[None, ..., None], np.zeros(1, int)).ravel() / 2 for each in maps]
    return np.repeat(np.concatenate(halves), CELL_SIZES)


def _gabor_energy(detail: Floats, wavelength: float, samples: int, cells: int) -> Floats:
    down, across = _gabor_factors(wavelength, samples)
    half = len(across)
    columns = (down @ detail.reshape(SIDE, -1)).reshape(half, 1, -1, SIDE)
    (cc, sc), (cs, ss) = (columns @ across).reshape(half, 2, 2, -1).transpose(1, 2, 0, 3)
    # The filters at an angle and at its mirror image share these four real products.
    even, odd = np.empty((2, ORIENTATIONS, *cc.shape[1:]), np.float32)
    np.subtract(cc, ss, out=even[:half])
    np.add(cs, sc, out=odd[:half])
    np.add(cc[-2:0:-1], ss[-2:0:-1], out=even[half:])
    np.subtract(cs[-2:0:-1], sc[-2:0:-1], out=odd[half:])
    even *= even
    odd *= odd
    even += odd
    magnitude = np.sqrt(even, out=even).reshape(ORIENTATIONS, samples, -1, samples)
    pooled = _smooth(magnitude, _pooling(samples, cells))

    contrast = np.sqrt(
        _smooth(np.einsum("oifj,oifj->ifj", pooled, pooled), _gaussians(cells, cells, 1.0))
    )
    contrast += np.einsum("ifj->f", contrast)[:, None] * (0.2 / cells**2) + _TINY
    pooled /= contrast
    return _folded(np.sqrt(pooled, out=pooled).transpose(2, 1, 3, 0), -np.arange(ORIENTATIONS))


def _sign_codes(light: Floats) -> Floats:
    """Histograms of which of five local derivatives are positive."""
    derivatives = _derivatives()
    rows = (light.reshape(-1, SIDE) @ derivatives.transpose(0, 2, 1)).reshape(3, SIDE, -1)
    codes = np.zeros(rows.shape[1:], np.uint8)
    for down, across in reversed(CODE_ORDERS):
        codes += codes
        codes += derivatives[down] @ rows[across] > 1e-5  # rounding must not decide flat areas
    count = light.shape[1]
    bins = _first_bins(count) + codes.ravel() * np.uint16(CODE_TILES)
    tiles = np.bincount(bins, minlength=count * CODES * CODE_TILES**2).astype(np.float32)
    tiles = tiles.reshape(CODE_TILES, -1, CODE_TILES)
    pooled = _smooth(tiles, _pooling(CODE_TILES, CODE_CELLS, 0.47) * (CODE_TILES / SIDE))
    pooled = np.sqrt(pooled).reshape(CODE_CELLS, count, CODES, CODE_CELLS)
    flipped = sum(1 << bit for bit, (_, across) in enumerate(CODE_ORDERS) if across % 2)
    return _folded(pooled.transpose(1, 0, 3, 2), np.arange(CODES) ^ flipped)


def _brightness(batch: NDArray[np.uint8]) -> Floats:
    pooled = _smooth(np.sqrt(batch, dtype=np.float32), _pooling(SIDE, BRIGHTNESS_CELLS))
    pooled -= np.einsum("ifj->f", pooled)[:, None] / BRIGHTNESS_CELLS**2
    pooled /= np.sqrt(np.einsum("ifj,ifj->f", pooled, pooled))[:, None] / BRIGHTNESS_CELLS + 1e-2
    return _folded(pooled.transpose(1, 0, 2)[..., None], np.zeros(1, int))


def _folded(maps: Floats, mirrored_channels: NDArray[Any]) -> Floats:
    """Add the right half of maps (n, rows, columns, channels), mirrored, to the left."""
    half = maps.shape[2] // 2
    return maps[:, :, :half] + maps[:, :, : half - 1 : -1][..., mirrored_channels]


def _smooth(maps: Floats, windows: Floats) -> Floats:
    """Apply windows (m, side) down and across maps (..., side, n, side): (..., m, n, m)."""
    *lead, side, count, _ = maps.shape
    down = windows @ maps.reshape(*lead, side, -1)
    return (down.reshape(-1, side) @ windows.T).reshape(*lead, len(windows), count, len(windows))


def _offsets(side: int, count: int) -> Floats:
    """From `count` evenly spaced centres to each of `side` pixels: (count, side)."""
    return np.arange(side) + 0.5 - (np.arange(count)[:, None] + 0.5) * side / count


@cache
def _gaussians(side: int, count: int, sigma: float) -> Floats:
    windows = np.exp(-0.5 * (_offsets(side, count) / sigma) ** 2)
    windows[windows < 1e-6] = 0  # subnormal products are slow
    normalised: Floats = (windows / windows.sum(axis=1, keepdims=True)).astype(np.float32)
    return normalised


def _pooling(side: int, cells: int, overlap: float = 0.5) -> Floats:
    return _gaussians(side, cells, overlap * side / cells)


@cache
def _gabor_factors(wavelength: float, samples: int) -> tuple[Floats, Floats]:
    """Cosine and sine factors for angles 0 to 90°: (5, 2 × m, side) and (5, 2, side, m)."""
    angles = np.linspace(0, np.pi / 2, ORIENTATIONS // 2 + 1)[:, None, None]
    window = _gaussians(SIDE, samples, 0.55 * wavelength)
    phase = 2 * np.pi / wavelength * _offsets(SIDE, samples)
    down, across = (
        np.stack([window * np.cos(phase * part), window * np.sin(phase * part)], axis=1)
        for part in (np.sin(angles), np.cos(angles))
    )
    # Kept apart, each product for one face is too small to wake BLAS's threads.
    return down.reshape(len(angles), -1, SIDE).astype("f4"), across.swapaxes(2, 3).astype(
        "f4", order="C"
    )


@cache
def _derivatives() -> Floats:
    """A Gaussian and its first two derivatives, which ignore a constant: (3, side, side)."""
    window, offsets = _gaussians(SIDE, SIDE, 1.1), _offsets(SIDE, SIDE)
    moments = window * np.stack([offsets, offsets**2])
    moments -= window * moments.sum(axis=2, keepdims=True)
    return np.concatenate([window[None], moments]).astype(np.float32)


@lru_cache(32)
def _first_bins(count: int) -> NDArray[np.intp]:
    """For each pixel, its tile's bin for code 0, in bins laid out as (row, face, code, column)."""
    tile = np.arange(SIDE) * CODE_TILES // SIDE
    row, face, column = np.ix_(tile, np.arange(count), tile)
    return np.ravel((row * count + face) * CODES * CODE_TILES + column)
