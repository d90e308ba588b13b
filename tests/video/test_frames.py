import os
import socket
import struct
import threading
from itertools import count

import cv2
import numpy as np
import pytest
from PIL import Image

from facelda import VideoError
from facelda.video import frames as video
from facelda.video.frames import CODECS, Recording, open_video


def picture(level=0, size=(64, 48)):
    """Grey, with a red top left corner."""
    pixels = np.full((size[1], size[0], 3), level, np.uint8)
    pixels[:16, :16] = (255, 0, 0)
    return pixels


def record(path, frames=None, fps=10):
    recording = Recording(path, fps)
    for time, pixels in frames or [(n / fps, picture(20 * n)) for n in range(10)]:
        recording.write(time, pixels)
    recording.close()
    return path


def levels(path):
    return [round(pixels[-8:, -8:].mean() / 20) for _, pixels in open_video(path).frames]


@pytest.mark.parametrize("suffix", CODECS)
def test_what_is_written_is_read_back_in_time_and_colour(tmp_path, suffix):
    opened = open_video(record(tmp_path / f"a: 100%d 李{suffix.upper()}"))
    times, frames = zip(*opened.frames, strict=True)
    assert times == pytest.approx(np.arange(10) / 10)
    assert (opened.fps, opened.duration, opened.is_live) == (10, 1, False)
    assert frames[0][4, 4] == pytest.approx((255, 0, 0), abs=12)


@pytest.mark.parametrize("fps", [0.2, 30000 / 1001, 59.940123, 240, 999.99])
def test_any_rate_can_be_written(tmp_path, fps):
    assert levels(record(tmp_path / "v.mp4", fps=fps)) == list(range(10))


def test_a_recording_keeps_true_time_but_not_through_a_long_silence(tmp_path):
    times = [100, 100.3, 100.31, 100.4, 5000, 20]
    path = record(tmp_path / "v.mp4", [(time, picture(20 * n)) for n, time in enumerate(times)])
    assert levels(path) == [0, 1, 1, 1, 3, 4, 5]


def test_frames_of_odd_and_changing_sizes_are_all_written(tmp_path):
    path = record(tmp_path / "v.mp4", [(0, picture(size=(65, 49))), (0.1, picture(size=(30, 90)))])
    assert [pixels.shape for _, pixels in open_video(path).frames] == [(50, 66, 3)] * 2


def test_a_recording_of_nothing_leaves_no_file(tmp_path):
    Recording(tmp_path / "v.mp4", 30).close()
    assert not list(tmp_path.iterdir())


def test_a_recording_needs_a_known_suffix(tmp_path):
    with pytest.raises(VideoError, match=r"\.mp4"):
        Recording(tmp_path / "v.txt", 30)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_phone_video_is_read_upright(tmp_path, turns):
    """The track's matrix asks for quarter turns clockwise."""
    path = record(tmp_path / "v.mp4", [(n / 10, np.rot90(picture(), turns).copy()) for n in (0, 1)])
    data = bytearray(path.read_bytes())
    cos, sin = (round(65536 * f(turns * np.pi / 2)) for f in (np.cos, np.sin))
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    path.write_bytes(data)
    _, pixels = next(open_video(path).frames)
    assert pixels.shape == (48, 64, 3)
    assert pixels[4, 4, 0] > 200


def test_damaged_frames_are_passed_over(tmp_path):
    path = record(tmp_path / "v.avi")
    data = bytearray(path.read_bytes())
    start = [n for n in range(len(data)) if data[n : n + 3] == b"\xff\xd8\xff"][4]
    data[start : start + 250] = bytes(250)
    path.write_bytes(data)
    assert levels(path)[-4:] == [6, 7, 8, 9]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.mp4", b"", "damaged"),
        ("junk.mp4", bytes(range(256)) * 40, "damaged"),
        ("notes.txt", b"FFmpeg would play this as a film of text.\n" * 200, "no video"),
        ("photo.jpg", b"\xff\xd8\xff", "facelda identify"),
        (os.fsdecode(b"caf\xe9.mp4"), b"", "Rename"),
        ("missing.mp4", None, "no such file"),
        (".", None, "no such file"),
    ],
    ids=lambda value: ascii(value)[:16],
)
def test_an_unreadable_video_gets_a_clear_error(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(VideoError, match=message):
        open_video(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (None, "{url}"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{url}\n"),
        ("a.mp4", "ffconcat version 1.0\nfile '{url}'\n"),
    ],
)
def test_no_address_is_ever_opened(tmp_path, monkeypatch, name, text):
    lax = "protocol_whitelist;file,http,tcp|safe;0|rw_timeout;200000"
    monkeypatch.setenv("OPENCV_FFMPEG_CAPTURE_OPTIONS", lax)
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = text.format(url=f"http://127.0.0.1:{server.getsockname()[1]}/a.ts")
        if name:
            (tmp_path / name).write_text(source)
        with pytest.raises(VideoError):
            open_video(tmp_path / name if name else source)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert os.environ["OPENCV_FFMPEG_CAPTURE_OPTIONS"] == lax


def test_any_kind_of_image_is_a_frame():
    frames = list(open_video([Image.new("L", (8, 6)), np.ones((6, 8))], fps=4).frames)
    assert [(time, pixels.shape) for time, pixels in frames] == [(0, (6, 8, 3)), (0.25, (6, 8, 3))]


class Camera:
    """Gives one frame, numbered in its pixels, for each that is `allowed`; else it fails."""

    def __init__(self):
        self.allowed, self.numbers = 0, count()
        self.starved, self.released = threading.Event(), threading.Event()

    def isOpened(self):
        return True

    def get(self, _):
        return 0

    def read(self):
        if not self.allowed:
            self.starved.set()
            return False, None
        self.allowed -= 1
        self.starved.clear()
        return True, np.full((4, 4, 3), next(self.numbers), np.uint8)

    def release(self):
        self.released.set()

    def give(self, frames):
        self.allowed = frames
        while self.allowed or not self.starved.is_set():
            self.released.wait(0.01)


@pytest.fixture
def camera(monkeypatch):
    camera = Camera()
    monkeypatch.setattr(cv2, "VideoCapture", lambda number: camera)
    return camera


def test_a_slow_reader_gets_the_newest_frame_of_a_camera(camera):
    opened, camera.allowed = open_video(0), 1
    first_time, first = next(opened.frames)
    camera.give(50)
    time, pixels = next(opened.frames)
    assert (first[0, 0, 0], pixels[0, 0, 0]) == (0, 50)
    assert (opened.is_live, opened.fps) == (True, 30)
    assert time >= first_time > 1e9
    opened.frames.close()
    assert camera.released.wait(10)


def test_a_camera_that_gives_no_picture_is_an_error(camera, monkeypatch):
    monkeypatch.setattr(video, "CAMERA_PATIENCE", 0.05)
    with pytest.raises(VideoError, match="No picture comes from camera 0"):
        next(open_video(0).frames)
    assert camera.released.wait(10)


@pytest.mark.parametrize("number", [-1, 99, 10**30])
def test_an_absent_camera_is_an_error(number):
    with pytest.raises(VideoError, match=f"Cannot open camera {number}"):
        open_video(number)
