"""`facelda watch` on RTSP: its load, its delays, and what reconnecting leaves behind.

python -m benchmarks.video_streams [reconnections] [load] [delays]

It needs `mediamtx` on the path, and uses loopback alone.
"""

import json
import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

import facelda
from benchmarks.face_sets import DATA
from benchmarks.tables import print_markdown
from benchmarks.video_visits import enrolled
from facelda.video import live
from facelda.video.frames import open_video
from tests.helpers import COMMAND
from tests.video.scenes import film
from tests.video.servers import MediaMTX, wait_until

FPS = 25
Rows = Iterator[list[str]]


@contextmanager
def _watching(server: MediaMTX) -> Iterator[subprocess.Popen]:
    enrolled().save(server.folder / "m.facelda")
    command = [*COMMAND, "watch", server.folder / "m.facelda", server.address(), "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()


def _clip(name: str) -> list[np.ndarray]:
    return [pixels for _, pixels in open_video(DATA / "video" / f"{name}.mkv").frames]


def load(server: MediaMTX, seconds: float = 15) -> Rows:
    frames = list(film([], 2, (1920, 1080), FPS, pan=0))
    rate = dict.fromkeys(("b", "maxrate", "bufsize"), "4M")
    with server.showing(frames, FPS, 2 * FPS, **rate), _watching(server) as process:
        time.sleep(6)
        watcher = psutil.Process(process.pid)
        before = sum(watcher.cpu_times()[:2])
        time.sleep(seconds)
        share = (sum(watcher.cpu_times()[:2]) - before) / seconds
    yield ["1080p H.264, 4 Mbit/s, 25 frames a second, empty scene", f"{share:.2f} of a core"]


def delays(server: MediaMTX) -> Rows:
    clip = _clip("help")[:25]
    empty = [np.full_like(clip[0], 128)] * 93  # longer than the absence that ends a visit
    sent: list[tuple[int, float]] = []
    with _watching(server) as process, server.showing(empty + clip, FPS, FPS, sent=sent):
        arrivals = (e for e in map(json.loads, process.stdout) if e["event"] == "arrived")
        waits = []
        for _, event in zip(range(5), arrivals, strict=False):
            shown = max(when for number, when in sent if number == len(empty))
            waits.append(time.time() - shown if event["name"] == "A" else np.inf)
    yield ["From sending a face's first frame to reading its name", _spread(waits)]

    waits, sent = [], []
    with (
        server.showing(clip, FPS, FPS, sent=sent),
        closing(open_video(server.address()).frames) as f,
    ):
        for outage in (0.3, 1.1, 1.9, 2.7, 3.5):
            next(pixels for _, pixels in f if pixels is not None)
            server.kill()
            next(time for time, pixels in f if pixels is None)
            time.sleep(outage)
            sent.clear()
            server.start()
            waits.append(next(f)[0] - sent[0][1])
            time.sleep(0.1)
    yield ["From a stream's return to the next frame, a key frame each second", _spread(waits)]


def reconnections(server: MediaMTX, count: int = 100) -> Rows:
    """In this process, which also publishes. Retries are hastened."""
    live.LONGEST_RETRY = live.FIRST_RETRY
    watching, seen, process = facelda.watch(enrolled(), server.address()), [0], psutil.Process()

    def run() -> None:
        for _ in watching:
            seen[0] += 1

    thread = threading.Thread(target=run)
    thread.start()
    with server.showing(_clip("help")[:10], FPS, key_every=1):
        for number in range(count + 1):
            seen[0] = 0
            wait_until(lambda: seen[0] > 2)
            if number in (10, count // 2, count):
                megabytes = process.memory_info().rss / 1e6
                used = f"{process.num_threads()} threads, {process.num_fds()} files"
                yield [f"After {number} reconnections", f"{megabytes:.0f} MB, {used}"]
            server.kill()
            server.start()
    watching.stop()
    thread.join()


def _spread(seconds: list[float]) -> str:
    return f"{np.median(seconds):.2f} s, at most {max(seconds):.2f} s"


def rows(parts: list[str]) -> Rows:
    for part in (reconnections, load, delays):  # memory first, while it is fresh
        if part.__name__ in parts or not parts:
            with TemporaryDirectory() as folder:
                server = MediaMTX(Path(folder))
                server.start()
                try:
                    yield from part(server)
                finally:
                    server.kill()


if __name__ == "__main__":
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    logging.disable()
    print_markdown(("RTSP", "Measured"), rows(sys.argv[1:]))
