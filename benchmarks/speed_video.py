"""Frames a second of `facelda watch` on 720p video: python -m benchmarks.speed_video

The clock runs from opening the video to closing every file. YuNet needs `facelda download yunet`.
"""

import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import facelda
from benchmarks.face_sets import lfw_32
from tests.recognition.video.scenes import Actor, film, head, save

SIZE, FPS = (1280, 720), 30
TRAINED_ON = 4  # photos of each person; the next one is filmed
SCENES = {
    "nobody": (0, 0),
    "one face": (1, 0),
    "three faces": (3, 0),
    "three faces, panning": (3, 60),
}


@dataclass(frozen=True)
class Speed:
    detector: str
    scene: str
    writes_video: bool
    frames_per_second: float
    cpu_ms_per_frame: float
    visits: int


def measure(detectors: tuple[str, ...] = ("haar", "yunet"), seconds: float = 10) -> list[Speed]:
    people, _ = lfw_32()
    pairs = [(photo, name) for name, photos in people.items() for photo in photos[:TRAINED_ON]]
    heads = [head(photos[TRAINED_ON]) for photos in people.values()]
    heads = [each for each in heads if each is not None]
    speeds = []
    with TemporaryDirectory() as folder:
        videos = {
            scene: _video(Path(folder, f"{scene}.mp4"), heads[:faces], pan, seconds)
            for scene, (faces, pan) in SCENES.items()
        }
        for detector in detectors:
            recognizer = facelda.Recognizer.train(*zip(*pairs, strict=True), detector=detector)
            for scene, video in videos.items():
                for output in (None, video.with_stem(f"{scene} {detector}")):
                    wall, cpu = time.perf_counter(), time.process_time()
                    watching = facelda.watch(recognizer, video, output=output)
                    frames = sum(1 for _ in watching)
                    rate = frames / (time.perf_counter() - wall)
                    cost = 1000 * (time.process_time() - cpu) / frames
                    visits = len(watching.visits)
                    speeds.append(Speed(detector, scene, bool(output), rate, cost, visits))
    return speeds


def _video(path: Path, heads: list, pan: float, seconds: float) -> Path:
    """Each face drifts across its own part of the frame, and each is smaller than the last."""
    actors = [
        Actor(look, 0, seconds, 0.2 + 0.28 * n, 0.3 + 0.28 * n, 0.25 - 0.06 * n)
        for n, look in enumerate(heads)
    ]
    return save(path, film(actors, seconds, SIZE, FPS, pan), FPS)


if __name__ == "__main__":
    print(f"{'detector':10}{'scene':22}{'--output':10}{'frames/s':>8}{'CPU ms':>8}{'visits':>8}")
    for speed in measure():
        print(
            f"{speed.detector:10}{speed.scene:22}{'yes' if speed.writes_video else 'no':10}"
            f"{speed.frames_per_second:8.0f}{speed.cpu_ms_per_frame:8.1f}{speed.visits:8}"
        )
