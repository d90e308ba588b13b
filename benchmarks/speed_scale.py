"""What the recogniser costs at 1,000 and 10,000 photos. The people are warped real faces."""

import resource
import time
from collections.abc import Iterator

import cv2
import numpy as np

from benchmarks.face_sets import album
from benchmarks.timing import best_seconds
from facelda import Recognizer
from facelda.io.images.read import read_image

HEADER = "People × crops", "train", "identify, one crop", "Peak memory of the process"


def rows() -> Iterator[list[str]]:
    real = [[read_image(path).pixels for path in own] for own in album("orl").values()]
    for people in (100, 1000):
        crops = [crop for n in range(people) for crop in warped(real[n % len(real)], seed=n)]
        start = time.perf_counter()
        recognizer = Recognizer.train(
            crops, [str(n // 10) for n in range(len(crops))], detector="haar"
        )
        seconds = time.perf_counter() - start
        identify = best_seconds(lambda: [recognizer.identify(c) for c in crops[:50]]) / 50  # noqa: B023
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        yield [
            f"{people:,} × 10",
            f"{seconds:.1f} s",
            f"{1000 * identify:.1f} ms",
            f"{peak:.1f} GB",
        ]


def warped(crops: list[np.ndarray], seed: int) -> list[np.ndarray]:
    """One smooth random distortion, applied to all of a person's crops."""
    height, width = crops[0].shape
    shifts = np.random.default_rng(seed).normal(0, 2.5, (6, 5, 2)).astype(np.float32)
    field = cv2.resize(shifts, (width, height), interpolation=cv2.INTER_CUBIC)
    field += np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1)
    return [
        cv2.remap(crop, field, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT) for crop in crops
    ]
