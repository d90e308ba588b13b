"""Frames a second of `facelda watch` on 720p video.

The clock runs from opening the video to closing every file.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import facelda
from benchmarks.face_sets import DATA, lfw_32
from tests.video.scenes import Actor, film, head, save

SIZE, FPS = (1280, 720), 30
TRAINED_ON = 4  # photos of each person; the next one is filmed
SCENES = {
    "nobody": (0, 0),
    "one face": (1, 0),
    "three faces": (3, 0),
    "three faces, panning": (3, 60),
}
HEADER = "720p, frames a second", "Haar", "Haar, --output", "YuNet", "YuNet, --output"


def rows(seconds: float = 10) -> Iterator[list[str]]:
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    people, _ = lfw_32()
    pairs = [(photo, name) for name, photos in people.items() for photo in photos[:TRAINED_ON]]
    heads = [head(photos[TRAINED_ON]) for photos in people.values()]
    heads = [each for each in heads if each is not None]
    recognizers = [
        facelda.Recognizer.train(*zip(*pairs, strict=True), detector=detector)
        for detector in ("haar", "yunet")
    ]
    for scene, (faces, pan) in SCENES.items():
        with TemporaryDirectory() as folder:
            video = _video(Path(folder, "scene.mp4"), heads[:faces], pan, seconds)
            row = [scene]
            for number, recognizer in enumerate(recognizers):
                for output in (None, video.with_stem(str(number))):
                    start = time.perf_counter()
                    frames = sum(1 for _ in facelda.watch(recognizer, video, output=output))
                    row.append(f"{frames / (time.perf_counter() - start):.0f}")
        yield row


def _video(path: Path, heads: list, pan: float, seconds: float) -> Path:
    """Each face drifts across its own part of the frame, and each is smaller than the last."""
    actors = [
        Actor(image, 0, seconds, 0.2 + 0.28 * n, 0.3 + 0.28 * n, 0.25 - 0.06 * n)
        for n, image in enumerate(heads)
    ]
    return save(path, film(actors, seconds, SIZE, FPS, pan), FPS)
