import socket
import struct
import threading
from fractions import Fraction
from itertools import count

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from facelda import ParameterError, VideoError
from facelda.video import live
from facelda.video.frames import open_video
from facelda.video.recording import CODECS, Recording
from tests.helpers import IS_WINDOWS, ODD_STEM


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
    opened = open_video(
        record(tmp_path / f"{'a' if IS_WINDOWS else 'a:'} 100%d 李{suffix.upper()}")
    )
    times, frames = zip(*opened.frames, strict=True)
    assert times == pytest.approx(np.arange(10) / 10)
    assert (opened.fps, opened.duration, opened.is_live) == (10, 1, False)
    assert frames[0][4, 4].tolist() == pytest.approx((255, 0, 0), abs=12)


@pytest.mark.parametrize("fps", [0.2, 30000 / 1001, 59.940123, 240, 999.99])
def test_any_rate_can_be_written(tmp_path, fps):
    assert levels(record(tmp_path / "v.mp4", fps=fps)) == list(range(10))


def test_a_recording_keeps_true_time_but_not_through_a_long_silence(tmp_path):
    times = [100, 100.3, 100.31, 100.4, 5000, 20]
    path = record(tmp_path / "v.mp4", [(time, picture(20 * n)) for n, time in enumerate(times)])
    times = [time for time, _ in open_video(path).frames]
    assert times == pytest.approx([0, 0.3, 0.31, 0.4, 0.5, 0.6], abs=1e-3)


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
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, cos, sin, 0, -sin, cos)
    path.write_bytes(data)
    _, pixels = next(open_video(path).frames)
    assert pixels.shape == (48, 64, 3)
    assert pixels[4, 4, 0] > 200


@pytest.mark.parametrize(
    ("matrix", "stored"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda x: x.swapaxes(0, 1)),
        ((0, -1, -1, 0), lambda x: x[::-1, ::-1].swapaxes(0, 1)),
    ],
)
def test_a_mirrored_video_is_read_as_it_is_shown(tmp_path, matrix, stored):
    path = record(tmp_path / "v.mp4", [(0, stored(picture()).copy())])
    data, (a, b, c, d) = bytearray(path.read_bytes()), (65536 * each for each in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    _, pixels = next(open_video(path).frames)
    assert (pixels.shape, pixels[4, 4, 0] > 200) == ((48, 64, 3), True)


def encode(path, stamps, size=(64, 48), aspect=1, sound=0):
    """Frame n has level 20 n and its stamp in tenths of a second. Only the first is a key frame."""
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 10)
        codec = stream.codec_context
        (codec.width, codec.height), codec.sample_aspect_ratio = size, Fraction(aspect)
        codec.options = {"sc_threshold": "0"}
        if sound:
            audio = container.add_stream("aac", 8000, layout="mono")
            silence = np.zeros((1, 8000 * sound), np.float32)
            frame = av.AudioFrame.from_ndarray(silence, "fltp", "mono")
            frame.sample_rate, frame.pts = 8000, 0
            container.mux([*audio.encode(frame), *audio.encode()])
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_ndarray(picture(20 * number, size), "rgb24")
            frame.pts = stamp
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_pixels_are_made_square(tmp_path, suffix):
    path = encode(tmp_path / f"v{suffix}", range(5), (200, 288), Fraction(9, 5))
    assert next(open_video(path).frames)[1].shape == (288, 360, 3)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_varying_rate_keeps_its_true_times(tmp_path, suffix):
    stamps = [0, 1, 2, 10, 11, 40, 41, 42]
    times = [time for time, _ in open_video(encode(tmp_path / f"v{suffix}", stamps)).frames]
    assert times == pytest.approx(np.divide(stamps, 10))


def test_what_an_edit_list_trims_is_not_watched(tmp_path):
    path = encode(tmp_path / "v.mp4", range(-4, 6))
    opened = open_video(path)
    assert [time for time, _ in opened.frames] == pytest.approx(np.arange(6) / 10)
    assert (levels(path), opened.duration) == (list(range(4, 10)), pytest.approx(0.6))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_longer_sound_track_does_not_pass_for_missing_frames(tmp_path, suffix):
    path = encode(tmp_path / f"v{suffix}", range(10), sound=3)
    assert open_video(path).duration == pytest.approx(1, abs=0.2)


def test_a_recording_is_one_that_browsers_play(tmp_path):
    path = record(tmp_path / f"{ODD_STEM}.mp4")
    with av.open(path) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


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
        (f"{ODD_STEM}.mp4", b"", "damaged"),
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
        ("a.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"),
        ("a.m3u8", "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{url}\n"),
        ("a.mp4", "ffconcat version 1.0\nfile '{url}'\n"),
    ],
)
def test_a_playlist_cannot_reach_the_network(tmp_path, name, text):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        (tmp_path / name).write_text(text.format(url=url))
        with pytest.raises(VideoError):
            open_video(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_any_kind_of_image_is_a_frame():
    frames = list(open_video([Image.new("L", (8, 6)), np.ones((6, 8))], fps=4).frames)
    assert [(time, pixels.shape) for time, pixels in frames] == [(0, (6, 8, 3)), (0.25, (6, 8, 3))]


def test_frames_may_bring_their_own_times():
    frames = open_video([(3, picture()), (7.5, picture())]).frames
    assert [time for time, _ in frames] == [3, 7.5]
    with pytest.raises(ParameterError, match="time"):
        next(open_video([(np.nan, picture())]).frames)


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
        return True, np.full((4, 4, 3), next(self.numbers) % 256, np.uint8)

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


def test_a_slow_reader_gets_the_newest_frame_of_a_camera(camera, monkeypatch):
    monkeypatch.setattr(live, "TIMEOUT", 60)
    opened, camera.allowed = open_video(0), 1
    first_time, first = next(opened.frames)
    camera.give(50)
    time, pixels = next(opened.frames)
    assert (first[0, 0, 0], pixels[0, 0, 0]) == (0, 50)
    assert (opened.is_live, opened.fps) == (True, 30)
    assert time >= first_time > 1e9
    opened.frames.close()
    assert camera.released.wait(10)


def test_a_camera_that_falls_silent_is_lost_and_found_again(camera, monkeypatch, caplog):
    monkeypatch.setattr(live, "TIMEOUT", 0.05)
    frames = open_video(0).frames
    assert next(frames)[1] is None
    assert camera.released.wait(10)
    monkeypatch.setattr(live, "TIMEOUT", 60)
    camera.allowed = 10**9
    assert next(frames)[1] is not None
    frames.close()
    assert [message[:16] for message in caplog.messages] == ["Lost camera 0: n", "camera 0 is back"]


@pytest.mark.parametrize("number", [-1, 99, 10**30])
def test_an_absent_camera_is_an_error(number):
    with pytest.raises(VideoError, match=f"Cannot open camera {number}"):
        open_video(number)
