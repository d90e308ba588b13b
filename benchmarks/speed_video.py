"""How many times faster than real time `facelda watch` is.

The clock runs from opening the video to closing every file.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import facelda
from benchmarks.face_sets import DATA, lfw_32
from benchmarks.video_visits import enrolled
from tests.video.scenes import Actor, film, head, save

SIZE, FPS = (1280, 720), 30
TRAINED_ON = 4  # photos of each person; the next one is filmed
SCENES = {
    "nobody": (0, 0),
    "one face": (1, 0),
    "three faces": (3, 0),
    "three faces, panning": (3, 60),
}
HEADER = "Times real time", "deep", "deep, --output", "texture with YuNet", "texture with Haar"
SETTINGS = (
    {"features": "deep"},
    {"features": "texture", "detector": "yunet"},
    {"features": "texture", "detector": "haar"},
)


def rows(seconds: float = 5) -> Iterator[list[str]]:
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    recognizers = [enrolled(**settings) for settings in SETTINGS]
    for suffix, title in (("mkv", "real clips, 640 × 480"), ("gif", "real GIFs, 2 and 3 faces")):
        yield _row(title, recognizers, sorted((DATA / "video").glob(f"*.{suffix}")))

    people, _ = lfw_32()
    pairs = [(photo, name) for name, photos in people.items() for photo in photos[:TRAINED_ON]]
    heads = [head(photos[TRAINED_ON]) for photos in people.values()]
    heads = [each for each in heads if each is not None]
    recognizers = [facelda.Recognizer.train(*zip(*pairs, strict=True), **s) for s in SETTINGS]
    for scene, (faces, pan) in SCENES.items():
        with TemporaryDirectory() as folder:
            video = _video(Path(folder, "scene.mp4"), heads[:faces], pan, seconds)
            yield _row(f"720p, {scene}", recognizers, [video])


def _row(title: str, recognizers: list[facelda.Recognizer], videos: list[Path]) -> list[str]:
    deep, *others = recognizers
    runs = [(deep, False), (deep, True), *((each, False) for each in others)]
    return [title, *(f"{_speed(each, videos, is_copied):.1f}" for each, is_copied in runs)]


def _speed(recognizer: facelda.Recognizer, videos: list[Path], is_copied: bool) -> float:
    watched, start = 0.0, time.perf_counter()
    for video in videos:
        with TemporaryDirectory() as folder:
            output = Path(folder, "copy.mp4") if is_copied else None
            watching = facelda.watch(recognizer, video, output=output)
            watching.run()
        watched += watching.video.duration
    return watched / (time.perf_counter() - start)


def _video(path: Path, heads: list, pan: float, seconds: float) -> Path:
    """Each face drifts across its own part of the frame, and each is smaller than the last."""
    actors = [
        Actor(image, 0, seconds, 0.2 + 0.28 * n, 0.3 + 0.28 * n, 0.25 - 0.06 * n)
        for n, image in enumerate(heads)
    ]
    return save(path, film(actors, seconds, SIZE, FPS, pan), FPS)
