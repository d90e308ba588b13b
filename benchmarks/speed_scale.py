"""What many people cost. They are warped real faces, or synthetic embeddings."""

import resource
import time
from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.face_sets import album
from benchmarks.timing import best_seconds
from facelda import Recognizer
from facelda.descriptors.features import Features
from facelda.io.images.read import read_image
from facelda.recognition.model import Model
from facelda.recognition.photos import Description, Photo
from facelda.recognition.probes import Probe
from facelda.recognition.settings import Settings

HEADER = "People × photos", "train", "identify, one face", "Peak memory of the process"


def rows() -> Iterator[list[str]]:
    for people in (1000, 10_000):
        empty, photos = (
            Model(Settings("regularized-lda", Features("deep"), "yunet"), 0.01),
            synthetic(people),
        )
        start = time.perf_counter()
        model = empty.fitted(photos)
        seconds, descriptor = time.perf_counter() - start, model.settings.features.aligned
        probe = Probe(None, None, {descriptor: photos[0].aligned.vectors[0].astype("f4")})
        compare = best_seconds(lambda: model.matcher.compare([probe]))  # noqa: B023
        yield _row(f"{people:,} × 3 embeddings: fit and compare alone", seconds, compare)
    real = [[read_image(path).pixels for path in own] for own in album("orl").values()]
    for people in (100, 1000):
        crops = [crop for n in range(people) for crop in warped(real[n % len(real)], seed=n)]
        start = time.perf_counter()
        names = [str(n // 10) for n in range(len(crops))]
        recognizer = Recognizer.train(crops, names, features="texture", detector="haar")
        seconds = time.perf_counter() - start
        identify = best_seconds(lambda: [recognizer.identify(c) for c in crops[:50]]) / 50  # noqa: B023
        yield _row(f"{people:,} × 10 crops, texture", seconds, identify)


def _row(title: str, training: float, identifying: float) -> list[str]:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return [title, f"{training:.1f} s", f"{1000 * identifying:.1f} ms", f"{peak:.1f} GB"]


def synthetic(people: int) -> list[Photo]:
    rng, photos = np.random.default_rng(0), []
    for person in range(people):
        shots = 0.28 * rng.normal(size=512) + 0.2 * rng.normal(size=(3, 1, 512))
        for number, views in enumerate(shots + 0.07 * rng.normal(size=(3, 2, 512))):
            description = Description(views.astype(np.float16), np.float32(0.4))
            digest, box = f"{3 * person + number:012x}", (0, 0, 1, 1)
            photos.append(
                Photo(str(person), digest, "", b"", np.eye(3), box, True, None, description)
            )
    return photos


def warped(crops: list[np.ndarray], seed: int) -> list[np.ndarray]:
    """One smooth random distortion, applied to all of a person's crops."""
    height, width = crops[0].shape
    shifts = np.random.default_rng(seed).normal(0, 2.5, (6, 5, 2)).astype(np.float32)
    field = cv2.resize(shifts, (width, height), interpolation=cv2.INTER_CUBIC)
    field += np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
    return [
        cv2.remap(crop, field, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT) for crop in crops
    ]
