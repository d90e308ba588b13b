"""Frames from a camera on the network: RTSP, or MJPEG over HTTP."""

import ssl
from functools import partial

import av

from facelda.errors import VideoError
from facelda.video import live
from facelda.video.addresses import Address
from facelda.video.decoding import Display, decoded, video_stream
from facelda.video.source import Video

PASSWORD_VARIABLE = "FACELDA_CAMERA_PASSWORD"
SCHEMES = "rtsp", "rtsps", "http", "https"

_OPTIONS = {
    # No playlist, redirection or proxy may lead to another address.
    "format_whitelist": "rtsp,mpjpeg,mjpeg,jpeg_pipe,mpegts,flv",
    "protocol_whitelist": "http,https,tcp,tls",
    "max_redirects": "0",
    "http_proxy": "",
    "tls_verify": "1",
    "rtsp_transport": "tcp",  # UDP loses packets, which smears faces
    "allowed_media_types": "video",
    # FFmpeg would study the stream for seconds before it gave a frame.
    "analyzeduration": "1",
    "fpsprobesize": "0",
}


def open_stream(text: str) -> Video:
    address = Address.parse(text, SCHEMES, PASSWORD_VARIABLE)
    return live.live_video(str(address), partial(_frames, address))


def _frames(address: Address) -> live.Connection:
    # The wheel's FFmpeg does not know where this system keeps its certificates.
    trusted = ssl.get_default_verify_paths().cafile
    options = _OPTIONS | ({"ca_file": trusted} if trusted else {})
    try:
        with av.open(
            address.secret_url, "r", container_options=options, timeout=live.PATIENCE
        ) as container:
            if not (stream := video_stream(container)):
                raise ConnectionError("it sends no video")
            stream.codec_context.thread_count = 1  # each further thread holds a frame back
            display = None
            for frame in decoded(container, stream):
                display = display or Display(stream, frame)
                yield partial(display.pixels, frame)
        return
    except av.FFmpegError as error:
        failure = _explained(error, address)
    raise failure  # out here it has no context: PyAV's errors quote the whole address


def _explained(error: av.FFmpegError, address: Address) -> Exception:
    if isinstance(error, av.HTTPUnauthorizedError | av.HTTPForbiddenError):
        return VideoError(
            f"{address} refused the user name or password. Give them as {address.scheme}://"
            f"USER:PASSWORD@HOST, or give USER@HOST and put the password in {PASSWORD_VARIABLE}."
        )
    if isinstance(error, av.ExitError):  # how PyAV's timeout ends a call
        return ConnectionError(live.NO_PICTURE)
    if isinstance(error, ValueError):
        return ConnectionError("it sends neither RTSP nor MJPEG video")
    hint = "; is its certificate trusted?" * (address.scheme.endswith("s") and error.errno == 5)
    return ConnectionError(f"{error.strerror}{hint}")
