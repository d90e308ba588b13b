"""Poor conditions, drawn on good photos. Each takes RGB pixels and their face's transform."""

import zlib

import cv2
import numpy as np

from facelda.faces.geometry import resized, width_of


def blur(pixels, face, share=0.03):
    return cv2.GaussianBlur(pixels, (0, 0), share * width_of(face))


def small(pixels, face):
    """The face's box, which is 0.85 of its square, becomes 24 pixels wide."""
    scale = 24 / (0.85 * width_of(face))
    return resized(pixels, round(scale * pixels.shape[1]), round(scale * pixels.shape[0]))


def dim(pixels, face):
    noise = np.random.default_rng(zlib.crc32(pixels)).normal(0, 2, (*pixels.shape[:2], 1))
    return np.clip(0.12 * pixels + noise, 0, 255).round().astype(np.uint8)


def mask(pixels, face):
    outline = [(-0.42, 0.05), (0, -0.02), (0.42, 0.05), (0.33, 0.42), (0, 0.56), (-0.33, 0.42)]
    return _painted(pixels, face, [outline], (170, 205, 235))


def sunglasses(pixels, face):
    turn = np.linspace(0, 2 * np.pi, 24)
    lenses = [np.c_[x + 0.16 * np.cos(turn), -0.1 + 0.115 * np.sin(turn)] for x in (-0.19, 0.19)]
    bar = [(-0.42, -0.17), (0.42, -0.17), (0.42, -0.14), (-0.42, -0.14)]
    return _painted(pixels, face, [*lenses, bar], (15, 15, 15))


def _painted(pixels, face, shapes, colour):
    pixels = pixels.copy()
    for shape in shapes:
        corners = np.asarray(shape) @ face[:2, :2].T + face[:2, 2]
        cv2.fillPoly(pixels, [corners.round().astype(np.int32)], colour, cv2.LINE_AA)
    return pixels


CONDITIONS = {each.__name__: each for each in (blur, small, dim, mask, sunglasses)}
