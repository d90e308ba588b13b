"""Real servers on loopback, which tests stop and start again."""

import json
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count, cycle

import av
import cv2
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

USER, PASSWORD, ENCODED_PASSWORD = "door", "s3cret@#1", "s3cret%40%231"


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def certificate(folder):
    """A self-signed one for 127.0.0.1, and its key."""
    files = folder / "cert.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run([*command.split(), *names], check=True, capture_output=True)
    return files


class Server:
    def __init__(self, folder):
        self.folder, self.port, self.tls_port, self.process = folder, free_port(), free_port(), None
        self.certificate, self.key = certificate(folder)

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(self.command(), cwd=self.folder, **quiet)
        wait_until(self._is_listening)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def _is_listening(self):
        assert self.process.poll() is None
        with suppress(OSError):
            for port in (self.port, self.tls_port):
                socket.create_connection(("127.0.0.1", port)).close()
            return True


class Mosquitto(Server):
    def command(self):
        passwords = self.folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, USER, PASSWORD], check=True)
        (self.folder / "mosquitto.conf").write_text(
            f"user root\npassword_file {passwords}\nlistener {self.port} 127.0.0.1\n"
            f"listener {self.tls_port} 127.0.0.1\ncertfile {self.certificate}\nkeyfile {self.key}\n"
        )
        return ["mosquitto", "-c", "mosquitto.conf"]

    def address(self, password=ENCODED_PASSWORD):
        return f"mqtt://{USER}:{password}@127.0.0.1:{self.port}/facelda/door"

    @contextmanager
    def listening(self):
        """Gives a list that gains (topic, payload) for every message."""
        messages, subscribed = [], threading.Event()
        client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(USER, PASSWORD)
        client.on_connect = lambda *_: client.subscribe("#", 1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _, __, m: messages.append((m.topic, m.payload.decode()))
        client.connect("127.0.0.1", self.port)
        client.loop_start()
        try:
            assert subscribed.wait(60)
            yield messages
        finally:
            client.disconnect()
            client.loop_stop()


class MediaMTX(Server):
    def command(self):
        reader = {"user": USER, "pass": PASSWORD, "permissions": [{"action": "read"}]}
        settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtspsAddress": f"127.0.0.1:{self.tls_port}",
            "rtspTransports": ["tcp"],
            "rtspEncryption": "optional",
            "rtspServerCert": str(self.certificate),
            "rtspServerKey": str(self.key),
            "authInternalUsers": [reader, {"user": "any", "permissions": [{"action": "publish"}]}],
            "paths": {"door": {}},
        }
        (self.folder / "mediamtx.yml").write_text(json.dumps(settings))
        return ["mediamtx", "mediamtx.yml"]

    def address(self, password=ENCODED_PASSWORD):
        return f"rtsp://{USER}:{password}@127.0.0.1:{self.port}/door"

    @contextmanager
    def showing(self, frames, fps=15, key_every=5, sent=None, **options):
        """Publish RGB frames as H.264, over and over in real time, whenever the server is up.

        The list `sent` gains each frame's place and the time of its sending.
        """
        done = threading.Event()
        settings = {"preset": "veryfast", "tune": "zerolatency", "g": str(key_every), **options}
        packets = []

        def publish():
            url, tcp = f"rtsp://127.0.0.1:{self.port}/door", {"rtsp_transport": "tcp"}
            with av.open(url, "w", "rtsp", container_options=tcp) as container:
                stream = container.add_stream("libx264", fps, settings)
                codec = stream.codec_context
                codec.height, codec.width = frames[0].shape[:2]
                container.start_encoding()
                if not packets:
                    pictures = (av.VideoFrame.from_ndarray(each, "rgb24") for each in frames)
                    packets.extend([bytes(p) for each in pictures for p in stream.encode(each)])
                start = time.monotonic()
                for number, data in zip(count(), cycle(packets)):
                    if done.wait(start + number / fps - time.monotonic()):
                        return
                    packet = av.Packet(data)
                    packet.stream, packet.time_base = stream, codec.time_base
                    packet.pts = packet.dts = number
                    container.mux(packet)
                    if sent is not None:
                        sent.append((number % len(packets), time.time()))

        def persist():
            while not done.wait(0.02):
                with suppress(av.FFmpegError):
                    publish()

        thread = threading.Thread(target=persist, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


@contextmanager
def http_server(answer):
    """Gives the address of a server that calls `answer` with each request."""
    members = {"do_GET": answer, "log_message": lambda *_: None}
    with ThreadingHTTPServer(("127.0.0.1", 0), type("H", (BaseHTTPRequestHandler,), members)) as s:
        threading.Thread(target=s.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{s.server_port}/video"
        finally:
            s.shutdown()


def send_mjpeg(request, frames, fps=30):
    request.send_response(200)
    request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
    request.end_headers()
    with suppress(OSError):
        for frame in frames:
            jpeg = cv2.imencode(".jpg", frame[..., ::-1])[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            request.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / fps)
