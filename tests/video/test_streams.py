import signal
import socket
import threading
import traceback
from base64 import b64encode
from contextlib import closing, suppress
from itertools import cycle, repeat

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facelda import ParameterError, VideoError, watch
from facelda.video import live
from facelda.video.addresses import Address
from facelda.video.frames import open_video
from tests.video.scenes import Actor, film
from tests.video.servers import (
    ENCODED_PASSWORD,
    PASSWORD,
    USER,
    http_server,
    send_mjpeg,
    wait_until,
)

pytestmark = pytest.mark.filterwarnings("error")  # PyAV warns of an option that had no effect

GREY = np.full((48, 64, 3), 128, np.uint8)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """So that a busy machine does not pass for a stalled camera."""
    monkeypatch.setattr(live, "TIMEOUT", 60)


def frames_of(address):
    return closing(open_video(address).frames)


def until_lost(frames):
    return any(pixels is None for _, pixels in frames)


def first_picture(frames):
    return next(pixels for _, pixels in frames if pixels is not None)


def test_a_camera_that_is_absent_restarts_and_changes_size_is_told_once_each_time(rtsp, caplog):
    with frames_of(rtsp.address()) as frames:
        assert next(frames)[1] is None
        for picture in (GREY, np.tile(GREY, (2, 2, 1))):
            rtsp.start()
            with rtsp.showing([picture] * 5):
                assert next(frames)[1].shape == picture.shape
                rtsp.kill()
                assert until_lost(frames)
    assert ["Lost" in message for message in caplog.messages] == [True, False] * 2 + [True]
    assert "s3cret" not in caplog.text


def test_a_camera_that_stalls_is_lost_and_found_again(rtsp, monkeypatch):
    monkeypatch.setattr(live, "TIMEOUT", 1)
    rtsp.start()
    with rtsp.showing([GREY] * 5), frames_of(rtsp.address()) as frames:
        first_picture(frames)
        rtsp.process.send_signal(signal.SIGSTOP)
        assert until_lost(frames)
        rtsp.process.send_signal(signal.SIGCONT)
        assert next(frames)[1] is not None


def test_losing_the_camera_ends_its_visits(rtsp, deep, heads, tmp_path):
    events, log = [], tmp_path / "log.csv"

    def on_event(event):
        events.append(event)
        if event.event == "left":
            watching.stop()
        elif event.name:
            rtsp.kill()

    rtsp.start()
    with rtsp.showing(list(film([Actor(heads["Ada"])], 1))):
        watching = watch(deep, rtsp.address(), log=log, on_event=on_event)
        (visit,) = watching.run()
    assert (visit.name, events[0].event, events[0].time > 1e9) == ("Ada", "arrived", True)
    assert log.read_text().endswith(f",known,rtsp://127.0.0.1:{rtsp.port}/door\n")


def test_a_wrong_password_is_an_error_that_does_not_quote_it(rtsp):
    rtsp.start()
    address = rtsp.address("wr0ng")
    with pytest.raises(VideoError, match="refused the user name or password") as caught:
        next(open_video(address).frames)
    assert "wr0ng" not in "".join(traceback.format_exception(caught.value))
    assert caught.value.__context__ is None


def test_tls_needs_a_trusted_certificate_and_the_password_may_be_apart(rtsp, monkeypatch, caplog):
    monkeypatch.setenv("FACELDA_CAMERA_PASSWORD", PASSWORD)
    rtsp.start()
    address = f"rtsps://{USER}@127.0.0.1:{rtsp.tls_port}/door"
    with rtsp.showing([GREY] * 5), frames_of(address) as frames:
        assert next(frames)[1] is None
        assert "certificate" in caplog.text
        monkeypatch.setenv("SSL_CERT_FILE", str(rtsp.certificate))
        assert next(frames)[1].shape == GREY.shape


def test_mjpeg_asks_for_its_password():
    def answer(request):
        if request.headers["Authorization"] == "Basic " + b64encode(b"u:s3cret@#1").decode():
            return send_mjpeg(request, repeat(GREY))
        request.send_response(401)
        request.send_header("WWW-Authenticate", 'Basic realm="door"')
        return request.end_headers()

    with http_server(answer) as address:
        with frames_of(address.replace("//", f"//u:{ENCODED_PASSWORD}@")) as frames:
            assert next(frames)[1].shape == GREY.shape
        with pytest.raises(VideoError, match="refused"):
            next(open_video(address.replace("//", "//u:wrong@")).frames)


def test_mjpeg_may_change_its_size_in_mid_stream():
    sizes = cycle([GREY] * 3 + [GREY[:32]] * 3)
    with http_server(lambda r: send_mjpeg(r, sizes)) as address, frames_of(address) as frames:
        for height in (48, 32, 48):
            assert any(len(pixels) == height for _, pixels in frames)


@pytest.mark.parametrize("way", ["redirection", "playlist", "proxy"])
def test_only_the_named_address_is_contacted(way, monkeypatch):
    def answer(request):
        request.send_response(302 if way == "redirection" else 200)
        if way == "redirection":
            request.send_header("Location", other)
        request.send_header("Content-Type", "application/vnd.apple.mpegurl")
        request.end_headers()
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{other}\n#EXT-X-ENDLIST\n"
        request.wfile.write(playlist.encode())

    with socket.create_server(("127.0.0.1", 0)) as bystander, http_server(answer) as address:
        other = f"http://127.0.0.1:{bystander.getsockname()[1]}/a.ts"
        if way == "proxy":
            monkeypatch.setenv("http_proxy", other)
            monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.setattr(live, "TIMEOUT", 2)
        with frames_of(address) as frames:
            assert next(frames)[1] is None
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


@pytest.mark.parametrize("redirected", [b"OPTIONS", b"DESCRIBE"])
def test_an_rtsp_redirection_is_not_followed(redirected, monkeypatch):
    def answer():
        with camera.accept()[0] as connection, suppress(OSError):
            for number, request in enumerate(iter(lambda: connection.recv(4096), b""), 1):
                moved = f"302 Found\r\nLocation: rtsp://127.0.0.1:{bystander.getsockname()[1]}/a"
                status = moved if request.startswith(redirected) else "200 OK"
                connection.send(f"RTSP/1.0 {status}\r\nCSeq: {number}\r\n\r\n".encode())

    monkeypatch.setattr(live, "TIMEOUT", 2)
    loopback = "127.0.0.1", 0
    with socket.create_server(loopback) as camera, socket.create_server(loopback) as bystander:
        threading.Thread(target=answer, daemon=True).start()
        with frames_of(f"rtsp://127.0.0.1:{camera.getsockname()[1]}/a") as frames:
            assert next(frames)[1] is None
        bystander.setblocking(False)
        with pytest.raises(BlockingIOError):
            bystander.accept()


def test_reconnecting_leaks_no_threads_or_files(monkeypatch):
    monkeypatch.setattr(live, "FIRST_RETRY", 0)
    process, served = psutil.Process(), []

    def answer(request):
        served.append(process.num_fds() + process.num_threads())
        send_mjpeg(request, repeat(GREY, 3), fps=500)

    with http_server(answer) as address, frames_of(address) as frames:
        next(frames)
        wait_until(lambda: len(served) > 100)
    assert min(served[-20:]) <= max(served[:20])


def test_stopping_does_not_wait_for_an_absent_camera(haar):
    with http_server(lambda request: request.send_error(503)) as address:
        watching = watch(haar, address)
        threading.Timer(0.2, watching.stop).start()
        assert watching.run() == []


@pytest.mark.parametrize(
    "text",
    [
        "ftp://u:s3cret@127.0.0.1/a",
        "rtsp:/u:s3cret@127.0.0.1/a",
        "u:s3cret@127.0.0.1/a",
        "rtsp://u:s3cret/x@127.0.0.1/a",
        "rtsp://127.0.0.1:1#s3cret@127.0.0.1/a",
        "rtsp://u:s3cret@127.0.0.1:port/a",
        "rtsp://u:s3cret@[::1/a",
    ],
)
def test_a_mistyped_address_is_refused_and_not_quoted(text):
    with pytest.raises(ParameterError, match="Give an address") as caught:
        open_video(text)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"RTSP://u:{ENCODED_PASSWORD}@[::1]:554/a", "rtsp://[::1]:554/a"),
        ("rtsp://u:p@ss@cam/a?channel=2&pwd=s3cret", "rtsp://cam/a?channel=2&pwd=***"),
        ("rtsp://cam/user=u_password=s3cret_channel=1", "rtsp://cam/user=***"),
        ("rtsp://cam/channel=1_password=s3cret", "rtsp://cam/channel=***"),
    ],
)
def test_an_address_is_shown_without_its_secrets(text, shown):
    assert str(Address.parse(text, ["rtsp"], "UNSET")) == shown


@given(st.text("ab:/?#@%+& \n[]é李", min_size=1))
def test_any_password_from_the_environment_survives_in_the_url(password):
    url = Address("rtsp", "cam", None, "/a", "u", password).secret_url
    assert Address.parse(url, ["rtsp"], "UNSET").password == password
