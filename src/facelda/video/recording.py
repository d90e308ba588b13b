"""Frames to a video file."""

from concurrent.futures import Future, ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import VideoReformatter

from facelda.errors import VideoError
from facelda.faces.geometry import Pixels
from facelda.io.files import private_file

H264, MOTION_JPEG = ("libx264", "yuv420p"), ("mjpeg", "yuvj420p")
CODECS = {".mp4": H264, ".m4v": H264, ".mov": H264, ".mkv": H264, ".avi": MOTION_JPEG}
OPTIONS = {
    # About half the time of the next preset. Its two cheap tools keep the file as small.
    H264: {"preset": "ultrafast", "crf": "25", "x264-params": "cabac=1:deblock=0,0"},
    MOTION_JPEG: {"qmin": "4", "qmax": "4"},
}
TICK = Fraction(1, 90_000)  # seconds
LONGEST_FREEZE = 5.0  # seconds for which a frame may stand in for missing ones
BT601 = 6  # FFmpeg's number for the colours that it converts to; untagged, browsers guess


class Recording:
    """A new video file that only its owner can read, encoded while the caller works on."""

    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in CODECS:
            raise VideoError(f"Cannot write {path}: end its name with {', '.join(CODECS)}.")
        self._path, self._target = path, path.absolute()
        self._codec, self._rate = CODECS[path.suffix.lower()], Fraction(fps).limit_denominator(1001)
        self._tick = TICK if self._codec == H264 else 1 / self._rate  # AVI has one fixed rate
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            private_file(path).close()
        except OSError as error:
            raise VideoError(f"Cannot write {path}: {error.strerror}. Give a new name.") from error
        self._encoder = ThreadPoolExecutor(1, thread_name_prefix="facelda-encoder")
        self._pending: Future[None] | None = None
        self._reformatter = VideoReformatter()
        self._origin, self._seconds, self._pts = 0.0, 0.0, -1

    def write(self, seconds: float, rgb: Pixels) -> None:
        """Frames keep their true times, but a long gap is cut. `rgb` must not change afterwards."""
        step = 1 / float(self._rate)
        if self._pending is None:
            self._open(rgb.shape[1], rgb.shape[0])
            self._origin = seconds
        elif self._pending.exception():
            return  # the watching goes on, and `close` reports it
        elif not 0 <= seconds - self._seconds <= LONGEST_FREEZE + step:
            self._origin += seconds - self._seconds - step
        self._seconds = seconds
        if (pts := round((seconds - self._origin) / self._tick)) > self._pts:
            self._pts, self._pending = pts, self._encoder.submit(self._encode, rgb, pts)

    def close(self) -> None:
        """Finish the file, or remove it if it has no frame."""
        self._encoder.shutdown()
        if self._pending is None:
            self._target.unlink(missing_ok=True)
            return
        try:
            with self._container:
                self._pending.result()
                self._container.mux(self._stream.encode())
        except av.FFmpegError as error:
            raise VideoError(
                f"{self._path} could not be written to its end. Is the disk full?"
            ) from error

    def _open(self, width: int, height: int) -> None:
        # With its index first, a browser can play the file before it has all of it.
        is_mp4 = self._target.suffix.lower() not in (".mkv", ".avi")
        options = {"movflags": "faststart"} if is_mp4 else {}
        self._container = av.open(str(self._target), "w", container_options=options)
        name, pixel_format = self._codec
        stream = self._container.add_stream(name, self._rate, OPTIONS[self._codec])
        assert isinstance(stream, av.VideoStream)
        self._stream, codec = stream, stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2  # 4:2:0 needs even sides
        codec.pix_fmt, codec.colorspace, codec.thread_type = pixel_format, BT601, "AUTO"
        codec.time_base = stream.time_base = self._tick

    def _encode(self, rgb: Pixels, pts: int) -> None:
        codec, frame = self._stream.codec_context, av.VideoFrame.from_ndarray(rgb, "rgb24")
        frame = self._reformatter.reformat(
            frame, codec.width, codec.height, codec.pix_fmt, dst_colorspace="ITU601", threads=1
        )
        frame.pts, frame.time_base = pts, self._tick
        self._container.mux(self._stream.encode(frame))
