"""Frames from a video file."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path

import av

from facelda.errors import VideoError
from facelda.io.images.formats import PHOTO_SUFFIXES
from facelda.video.decoding import Display, decoded, video_stream
from facelda.video.source import USUAL_FPS, Frames, Video


def open_file(name: str) -> Video:
    path = Path(name)
    if not os.path.isfile(name):  # noqa: PTH113 (never raises)
        raise VideoError(
            f"Cannot read {name}: there is no such file. "
            "Give a video file, a camera's number or a stream's address."
        )
    if path.suffix.lower() in set(PHOTO_SUFFIXES) - {".gif"}:
        raise VideoError(f"{name} is a photo, not a video. Use `facelda identify`.")
    with suppress(av.FFmpegError), ExitStack() as cleanup:
        # Absolute, so that no name reads as a protocol; and a playlist may name only files.
        offline = {"protocol_whitelist": "file"}
        container = av.open(str(path.absolute()), "r", container_options=offline)
        cleanup.enter_context(container)
        if stream := video_stream(container):
            stream.codec_context.thread_type = "AUTO"
            frames = decoded(container, stream)
            if first := next(frames, None):
                rate = float(stream.average_rate or stream.guessed_rate or 0)
                fps = rate if 0.01 <= rate <= 1000 else USUAL_FPS
                timed = _timed(container, Display(stream, first), chain([first], frames), fps)
                cleanup.pop_all()
                return Video(name, timed, fps, _duration(container, stream))
    problem = "it is damaged, or no video" if os.access(path, os.R_OK) else "access is denied"
    raise VideoError(f"Cannot read {name}: {problem}. Check that it plays, or save it as MP4.")


def _timed(
    container: av.container.InputContainer,
    display: Display,
    frames: Iterator[av.VideoFrame],
    fps: float,
) -> Frames:
    """Times are a player's. Where stamps are missing or start again, they go on from the last."""
    origin, seconds = (container.start_time or 0) / av.time_base, -1 / fps
    with container, suppress(av.FFmpegError):  # a file is watched as far as it can be read
        for frame in frames:
            stamp = frame.time
            if stamp is not None and stamp - origin > seconds:
                seconds = stamp - origin
            else:
                seconds += 1 / fps
            yield seconds, display.pixels(frame)


def _duration(container: av.container.InputContainer, stream: av.VideoStream) -> float:
    """The picture's own, since the sound may last longer."""
    # FFmpeg shortens the duration of an AVI file that was cut, but not its count of frames.
    ticks = stream.frames if container.format.name == "avi" else stream.duration
    if ticks and stream.time_base:
        return ticks * float(stream.time_base)
    if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
        return 3600 * int(tag[1]) + 60 * int(tag[2]) + float(tag[3])  # Matroska's
    return (container.duration or 0) / av.time_base
