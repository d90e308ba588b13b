"""Synthetic videos: photos of real faces that sway over a moving, noisy background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from facelda.faces.geometry import affine, sample
from facelda.faces.haar import Haar
from facelda.io.images.read import read_image

HEAD_SIDE, HEAD_SPAN = 192, 1.7


@cache
def head(photo):
    """The middle face of a photo with its hair, as a square RGB picture; None if it has none."""
    pixels = read_image(photo, color=True).pixels
    haar, middle = Haar(), np.array(pixels.shape[1::-1]) / 2
    found = [each.transform for each in haar.find(pixels, haar.smallest(pixels))]
    if not found:
        return None
    transform = min(found, key=lambda each: np.hypot(*(each[:2, 2] - middle)))
    return sample(pixels, transform @ affine(0, 0, HEAD_SPAN, HEAD_SPAN), HEAD_SIDE)


@dataclass
class Actor:
    """In view from `start` to `end`, while moving from `x` to `to`, as shares of the width.

    `image` is a head, or a function from the time to one. `size` is a share of the height.
    """

    image: np.ndarray | Callable
    start: float = 0
    end: float = np.inf
    x: float = 0.5
    to: float | None = None
    size: float = 0.3

    def across(self, time):
        if self.to is None:
            return self.x
        return self.x + (self.to - self.x) * (time - self.start) / (self.end - self.start)

    def draw(self, frame, time):
        height, width = frame.shape[:2]
        side = HEAD_SPAN * self.size * height * (1 + 0.04 * np.sin(1.3 * time))
        x = self.across(time) * width + 0.06 * side * np.sin(2.1 * time)
        y = height / 2 + 0.04 * side * np.sin(2.9 * time)
        left, top = max(0, int(x - 0.6 * side)), max(0, int(y - 0.6 * side))
        part = frame[top : int(y + 0.6 * side), left : int(x + 0.6 * side)]
        place = affine(x - left, y - top, side, side, 0.06 * np.sin(1.7 * time))
        matrix = (place @ affine(-0.5, -0.5, 1 / HEAD_SIDE, 1 / HEAD_SIDE))[:2]
        image = self.image(time) if callable(self.image) else self.image
        drawn, alpha = (cv2.warpAffine(x, matrix, part.shape[1::-1]) for x in (image, _oval()))
        part[:] = cv2.blendLinear(drawn, part, alpha, 1 - alpha)


def dissolving(heads, every, over):
    """An image that shows each head for `every` seconds, the last `over` fading into the next."""

    def image(time):
        number, into = divmod(time, every)
        share = float(np.clip((into - every) / over + 1, 0, 1))
        this, following = (heads[int(number + n) % len(heads)] for n in (0, 1))
        return cv2.addWeighted(this, 1 - share, following, share, 0)

    return image


def film(actors, seconds, size=(480, 270), fps=15, pan=20):
    """RGB frames, later actors in front. The background moves by `pan` pixels a second."""
    wall, grains = _backdrop(size)
    for number in range(round(seconds * fps)):
        time = number / fps
        frame = np.roll(wall, round(pan * time), axis=1)
        for actor in actors:
            if actor.start <= time < actor.end:
                actor.draw(frame, time)
        yield cv2.add(frame, grains[number % len(grains)], dtype=cv2.CV_8U)


def save(path, frames, fps=15):
    writer = cv2.VideoWriter()
    for frame in frames:
        if not writer.isOpened():
            writer.open(str(path), cv2.VideoWriter.fourcc(*"mp4v"), fps, frame.shape[1::-1])
        writer.write(cv2.cvtColor(frame, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


@cache
def _oval():
    mask, middle = np.zeros((HEAD_SIDE, HEAD_SIDE), np.float32), HEAD_SIDE // 2
    cv2.ellipse(
        mask, (middle, middle), (round(0.7 * middle), round(0.92 * middle)), 0, 0, 360, 1, -1
    )
    return cv2.blur(mask, (7, 7))


@cache
def _backdrop(size):
    """Clutter at several scales, which keeps a detector as busy as a room does; and noise."""
    random = np.random.default_rng(0)
    wall = sum(
        cv2.resize(random.normal(0, spread, (cells, 2 * cells, 3)), size, interpolation=kind)
        for cells, spread, kind in (
            (4, 35, cv2.INTER_CUBIC),
            (9, 20, cv2.INTER_NEAREST),
            (60, 8, cv2.INTER_CUBIC),
        )
    )
    grains = random.normal(0, 3, (7, size[1], size[0], 3)).round().astype(np.int8)
    return np.clip(wall + 120, 0, 255).astype(np.uint8), grains
