"""From a PyAV container to pictures as a player shows them."""

from collections.abc import Iterator
from contextlib import suppress

import av
import cv2
import numpy as np
from av.stream import Discard, Disposition
from av.video.reformatter import VideoReformatter

from facelda.faces.geometry import Pixels

MOST_BAD_PACKETS = 1000  # in a row; more than lie between a camera's key frames
WIDEST_PIXEL = 8  # any other aspect is taken for damage
_UPRIGHT = [1, 0, 0, 0, 1]


def video_stream(container: av.container.InputContainer) -> av.VideoStream | None:
    """The main one. The others are no longer read."""
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or stream.disposition & Disposition.attached_pic:
        return None
    if not stream.codec_context or stream.codec_context.name == "ansi":  # FFmpeg plays text files
        return None
    for other in container.streams:
        if other.index != stream.index:
            other.discard = Discard.all
    return stream


def decoded(
    container: av.container.InputContainer, stream: av.VideoStream
) -> Iterator[av.VideoFrame]:
    """Damaged frames are passed over."""
    bad = 0
    for packet in container.demux(stream):
        frames = []
        with suppress(av.FFmpegError):
            frames = stream.decode(packet)
        yield from frames
        if (bad := 0 if frames else bad + 1) > MOST_BAD_PACKETS:
            return


class Display:
    """Gives a stream's frames square pixels, and turns and mirrors them by its display matrix."""

    def __init__(self, stream: av.VideoStream, first: av.VideoFrame) -> None:
        aspect = float(stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio or 1)
        self._aspect = aspect if 1 / WIDEST_PIXEL <= aspect <= WIDEST_PIXEL else 1
        # Read once: asking for a frame's side data keeps it alive until a garbage collection.
        matrix = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist() if matrix else _UPRIGHT
        # The matrix shows the point (x, y) at (ax + cy, bx + dy).
        self._is_transposed = abs(b) > abs(a)
        across, down = (c, b) if self._is_transposed else (a, d)
        self._flips = [axis for axis, sign in enumerate((down, across)) if sign < 0]
        self._reformatter = VideoReformatter()

    def pixels(self, frame: av.VideoFrame) -> Pixels:
        width = max(1, round(frame.width * self._aspect))
        rgb = self._reformatter.reformat(frame, width, frame.height, "rgb24", threads=1)
        pixels: Pixels = np.ascontiguousarray(rgb.to_ndarray())
        if self._is_transposed:
            pixels = cv2.transpose(pixels)
        for axis in self._flips:
            pixels = cv2.flip(pixels, axis)
        return pixels
