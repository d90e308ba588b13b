"""Frames from whatever the user names: a file, a camera, a stream or their own images."""

import os
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from facelda.errors import ParameterError
from facelda.io.images.read import ImageLike, read_image
from facelda.subspace.checks import check_number
from facelda.video.addresses import is_address
from facelda.video.cameras import open_camera
from facelda.video.files import open_file
from facelda.video.source import USUAL_FPS, Frames, Video
from facelda.video.streams import open_stream

Images: TypeAlias = Iterable[ImageLike | tuple[float, ImageLike]]
VideoLike: TypeAlias = str | os.PathLike[str] | int | Images


def open_video(source: VideoLike, fps: float = USUAL_FPS) -> Video:
    """`fps` is the rate of the caller's own images, unless they come as (seconds, image)."""
    if isinstance(source, int) and not isinstance(source, bool):
        return open_camera(source)
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        return open_stream(name) if is_address(name) else open_file(name)
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise ParameterError(
            "Give a video's path, a camera's number, a stream's address or an iterable of frames."
        )
    return Video("frames", _own_frames(source, fps), fps)


def _own_frames(images: Images, fps: float) -> Frames:
    for number, each in enumerate(images):
        time, image = each if isinstance(each, tuple) and len(each) == 2 else (number / fps, each)
        pixels = np.require(read_image(image, color=True).pixels, requirements="W")
        yield check_number("time", time, -1e12, 1e12), pixels
