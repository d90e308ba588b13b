"""dlib's face ResNet, run as matrix products.

dlib's wheels are built without BLAS and hold the interpreter's lock, so the same weights run
several times faster here, and on every core.
"""

import io
import math
import re
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from facelda.subspace.arrays import Floats

Convolution = tuple[Floats, Floats]  # kernels (height, width, in, out) and biases (out,)

SIDE = 150
_MEAN_COLOR = np.array([122.782, 117.001, 104.298], np.float32)
_CHANNELS = (32, 32, 32, 64, 64, 64, 64, 128, 128, 128, 256, 256, 256, 256)  # of each block
_HALVING_BLOCKS = (3, 7, 10, 13)


class ResNet:
    def __init__(self, weights: bytes) -> None:
        layers = _layer_parameters(weights)
        self._stem = _convolution(next(layers), next(layers), 7, 32)
        self._blocks = [
            [_convolution(next(layers), next(layers), 3, channels) for _ in range(2)]
            for channels in _CHANNELS
        ]
        self._head = next(layers).reshape(_CHANNELS[-1], -1)

    def __call__(self, chips: NDArray[np.uint8]) -> Floats:
        """Embed aligned RGB chips (n, 150, 150, 3) as rows (n, 128)."""
        maps = _convolve((chips - _MEAN_COLOR) / 256, self._stem, stride=2)
        maps = np.maximum(np.maximum(maps[:, :-2:2], maps[:, 1:-1:2]), maps[:, 2::2])
        maps = np.maximum(np.maximum(maps[:, :, :-2:2], maps[:, :, 1:-1:2]), maps[:, :, 2::2])
        np.maximum(maps, 0, out=maps)
        for number, (first, second) in enumerate(self._blocks):
            halves = number in _HALVING_BLOCKS
            change = _convolve(maps, first, stride=2 if halves else 1)
            change = _convolve(np.maximum(change, 0, out=change), second, stride=1)
            maps = _padded_sum(_halved(maps), change) if halves else np.add(change, maps, change)
            np.maximum(maps, 0, out=maps)
        embeddings: Floats = maps.mean(axis=(1, 2)) @ self._head
        return embeddings


def _convolve(maps: Floats, convolution: Convolution, stride: int) -> Floats:
    kernels, biases = convolution
    size = len(kernels)
    count, height, width, channels = maps.shape
    if stride == 1:
        padded = np.zeros((count, height + 2, width + 2, channels), np.float32)
        padded[:, 1:-1, 1:-1] = maps
        maps = padded
    windows = sliding_window_view(maps, (size, size), axis=(1, 2))[:, ::stride, ::stride]
    patches = windows.transpose(0, 1, 2, 4, 5, 3).reshape(-1, size * size * channels)
    result = patches @ kernels.reshape(-1, len(biases))
    result += biases
    return result.reshape(*windows.shape[:3], -1)


def _halved(maps: Floats) -> Floats:
    rows = maps[:, :-1:2] + maps[:, 1::2]
    return (rows[:, :, :-1:2] + rows[:, :, 1::2]) / 4


def _padded_sum(one: Floats, other: Floats) -> Floats:
    total = np.zeros(np.maximum(one.shape, other.shape), np.float32)
    for part in (one, other):
        total[tuple(map(slice, part.shape))] += part
    return total


def _convolution(parameters: Floats, affine: Floats, size: int, channels: int) -> Convolution:
    """Fold the scale and shift that follow a convolution into it."""
    kernels = parameters[:-channels].reshape(channels, -1, size, size).transpose(2, 3, 1, 0)
    scale, shift = affine.reshape(2, channels)
    return np.ascontiguousarray(kernels * scale), parameters[-channels:] * scale + shift


def _layer_parameters(weights: bytes) -> Iterator[Floats]:
    """The parameters of each layer that has some, input first.

    In dlib's format such a layer's name is followed by a tensor: a version, four sizes, floats.
    """
    stream = io.BytesIO(weights)
    layer_name = re.compile(rb"\x01\x05con_\d|\x01\x07affine_|(\x01\x04fc_2)")
    while found := layer_name.search(weights, stream.tell()):
        stream.seek(found.end())
        n_leading = 3 if found[1] else 1  # the last layer states its two sizes first
        numbers = [_read_integer(stream) for _ in range(n_leading + 4)]
        yield np.frombuffer(stream.read(4 * math.prod(numbers[-4:])), "<f4")


def _read_integer(stream: io.BytesIO) -> int:
    return int.from_bytes(stream.read(stream.read(1)[0]), "little")
