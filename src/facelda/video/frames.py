"""Frames from a video file, a camera or the caller's own images; and frames to a video file."""

import os
import re
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import cv2

from facelda.errors import ParameterError, VideoError
from facelda.faces.geometry import Pixels, resized
from facelda.io.images.formats import PHOTO_SUFFIXES
from facelda.io.images.read import ImageLike, read_image

VideoLike: TypeAlias = str | os.PathLike[str] | int | Iterable[ImageLike]
Frames: TypeAlias = Generator[tuple[float, Pixels], None, None]

USUAL_FPS = 30.0
CODECS = {".mp4": "mp4v", ".m4v": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
MOST_BAD_FRAMES = 100  # in a row, before a file is taken to have ended
CAMERA_PATIENCE = 10.0  # seconds
LONGEST_FREEZE = 5.0  # seconds for which a written frame may stand in for missing ones

_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
_opening = threading.Lock()


@dataclass(frozen=True)
class Video:
    """
    Attributes:
        frames: (time, upright RGB pixels). Closing it frees the file or camera.
        duration: the seconds that a file claims to last, or 0.
        is_live: times are Unix times, not seconds from the start.
    """

    name: str
    frames: Frames
    fps: float
    duration: float = 0.0
    is_live: bool = False


def open_video(source: VideoLike, fps: float = USUAL_FPS) -> Video:
    """`fps` is the rate of the caller's own images; files and cameras tell theirs."""
    if isinstance(source, int) and not isinstance(source, bool):
        return _open_camera(source)
    if isinstance(source, str | os.PathLike):
        return _open_file(os.fspath(source))
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise ParameterError("Give a video's path, a camera's number, or an iterable of frames.")
    frames = ((n / fps, read_image(each, color=True).pixels) for n, each in enumerate(source))
    return Video("frames", frames, fps)


@contextmanager
def _quiet_and_offline() -> Iterator[None]:
    """OpenCV takes FFmpeg's settings from the environment alone, as it opens a file."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    with _opening:
        level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        options, os.environ[_OPTIONS] = os.environ.get(_OPTIONS), "protocol_whitelist;file"
        try:
            yield
        finally:
            cv2.utils.logging.setLogLevel(level)
            if options is None:
                del os.environ[_OPTIONS]
            else:
                os.environ[_OPTIONS] = options


def _for_ffmpeg(path: Path) -> str:
    """Absolute, so that no name reads as a protocol."""
    name = str(path.absolute())
    if re.search("[\ud800-\udfff]", name):  # OpenCV crashes on these
        raise VideoError(f"The path {path} is not valid text. Rename the file or its folder.")
    return name


def _capture(path: Path) -> cv2.VideoCapture:
    with _quiet_and_offline():
        return cv2.VideoCapture(_for_ffmpeg(path), cv2.CAP_FFMPEG)


def _rate_of(capture: cv2.VideoCapture) -> float:
    fps = capture.get(cv2.CAP_PROP_FPS)
    return fps if 0.01 <= fps <= 1000 else USUAL_FPS


def _open_file(name: str) -> Video:
    path = Path(name)
    if not os.path.isfile(name):  # noqa: PTH113 (never raises)
        is_url = re.match(r"\w\w+://", name)
        problem = "addresses are not opened" if is_url else "there is no such file"
        raise VideoError(f"Cannot read {name}: {problem}. Give a video file or a camera number.")
    if path.suffix.lower() in set(PHOTO_SUFFIXES) - {".gif"}:
        raise VideoError(f"{name} is a photo, not a video. Use `facelda identify`.")
    capture = _capture(path)
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # not the default in every version
    is_text = capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi")
    if is_text or not capture.grab():
        problem = "it is damaged, or no video" if os.access(path, os.R_OK) else "access is denied"
        raise VideoError(f"Cannot read {name}: {problem}. Check that it plays, or save it as MP4.")
    fps = _rate_of(capture)
    duration = max(0, capture.get(cv2.CAP_PROP_FRAME_COUNT)) / fps
    return Video(name, _file_frames(capture, fps), fps, duration)


def _file_frames(capture: cv2.VideoCapture, fps: float) -> Frames:
    """From a capture that has grabbed its first frame."""
    seconds = -1 / fps
    try:
        while True:
            is_read, bgr = capture.retrieve()
            # Phones vary their rate, so stamps beat counting, where a file has sound ones.
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            seconds = stamp if stamp > seconds else seconds + 1 / fps
            if is_read:
                yield seconds, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
            if not any(capture.grab() for _ in range(MOST_BAD_FRAMES)):
                return
    finally:
        capture.release()


def _open_camera(number: int) -> Video:
    with _quiet_and_offline():
        # OpenCV reads the hundreds as a driver, and a negative number as any camera.
        capture = cv2.VideoCapture(number) if 0 <= number < 100 else None
    if capture is None or not capture.isOpened():
        raise VideoError(
            f"Cannot open camera {number}. Check that it is connected, allowed and not in use; "
            "the first camera is 0."
        )
    name = f"camera {number}"
    return Video(name, _newest_frames(capture, name), _rate_of(capture), is_live=True)


def _newest_frames(capture: cv2.VideoCapture, name: str) -> Frames:
    """A thread drains the camera, so that a slow reader misses frames and never lags."""
    newest: list[tuple[float, Pixels]] = []
    arrival, done = threading.Condition(), threading.Event()

    def drain() -> None:
        try:
            while not done.is_set():
                is_read, bgr = capture.read()
                if not is_read:  # cameras stumble, above all as they start
                    done.wait(0.05)
                    continue
                with arrival:
                    newest[:] = [(time.time(), bgr)]
                    arrival.notify()
        finally:
            capture.release()

    thread = threading.Thread(target=drain, name="facelda-camera", daemon=True)
    thread.start()
    try:
        while True:
            with arrival:
                if not arrival.wait_for(lambda: newest, CAMERA_PATIENCE):
                    raise VideoError(f"No picture comes from {name}. Check its connection.")
                seconds, bgr = newest.pop()
            yield seconds, cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
    finally:
        done.set()
        thread.join(1)


class Recording:
    """A new video file that only its owner can read, encoded while the caller works on."""

    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise VideoError(f"Cannot write {path}: end its name with {', '.join(CODECS)}.")
        self._path, self._target = path, _for_ffmpeg(path)
        self._fps = round(fps, 2 if fps < 600 else 0)  # MPEG-4 states a rate in 16 bits
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600, exist_ok=False)
        except OSError as error:
            raise VideoError(f"Cannot write {path}: {error.strerror}. Give a new name.") from error
        self._encoder = ThreadPoolExecutor(1, thread_name_prefix="facelda-encoder")
        self._pending: Future[None] | None = None
        self._writer = cv2.VideoWriter()
        self._size, self._due, self._count = (0, 0), 0.0, 0

    def write(self, seconds: float, rgb: Pixels) -> None:
        """Frames are repeated or left out to keep true time. `rgb` must not change afterwards."""
        if self._pending:
            self._pending.result()
        else:
            self._open(rgb.shape[1], rgb.shape[0])
        if not self._count or abs(seconds - self._due) > LONGEST_FREEZE:
            self._due = seconds
        copies = max(0, round((seconds - self._due) * self._fps) + 1)
        self._due += copies / self._fps
        self._count += copies
        self._pending = self._encoder.submit(self._encode, rgb, copies)

    def _open(self, width: int, height: int) -> None:
        self._size = width + width % 2, height + height % 2  # the codecs need even sides
        codec = cv2.VideoWriter.fourcc(*CODECS[self._path.suffix.lower()])
        with _quiet_and_offline():
            if not self._writer.open(self._target, cv2.CAP_FFMPEG, codec, self._fps, self._size):
                raise VideoError(f"Cannot write {self._path}. Check the disk, or try .avi.")

    def _encode(self, rgb: Pixels, copies: int) -> None:
        if rgb.shape[1::-1] != self._size:
            rgb = resized(rgb, *self._size)
        bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
        for _ in range(copies):
            self._writer.write(bgr)

    def close(self) -> None:
        """Finish the file, or remove it if it has no frame."""
        self._encoder.shutdown()
        self._writer.release()
        if not self._count:
            Path(self._target).unlink(missing_ok=True)
        elif not self._plays_to_its_end():
            raise VideoError(f"{self._path} could not be written to its end. Is the disk full?")

    def _plays_to_its_end(self) -> bool:
        """OpenCV keeps quiet about a failure to write, so the file is asked."""
        capture = _capture(Path(self._target))
        capture.set(cv2.CAP_PROP_POS_FRAMES, max(0, self._count - 2))
        return capture.grab() and capture.get(cv2.CAP_PROP_POS_FRAMES) >= self._count - 1
