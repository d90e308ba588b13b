"""Frames from a camera on the network: RTSP, or MJPEG over HTTP."""

import errno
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

_COMMON = {
    # With these, neither a playlist nor an RTSP redirection leads to another address.
    "format_whitelist": "rtsp,mpjpeg,mjpeg,jpeg_pipe,mpegts,flv",
    "protocol_whitelist": "http,https,tcp,tls",
    # FFmpeg would study the stream for seconds before it gave a frame.
    "analyzeduration": "1",
    "fpsprobesize": "0",
}
_RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video"}  # UDP's losses smear faces
_HTTP = {"max_redirects": "0", "http_proxy": ""}


def open_stream(text: str) -> Video:
    address = Address.parse(text, SCHEMES, PASSWORD_VARIABLE)
    return live.live_video(str(address), partial(_frames, address))


def _options(scheme: str) -> dict[str, str]:
    options = _COMMON | (_RTSP if scheme.startswith("rtsp") else _HTTP)
    if scheme.endswith("s"):
        options["tls_verify"] = "1"
        # The wheel's FFmpeg does not know where this system keeps its certificates.
        if trusted := ssl.get_default_verify_paths().cafile:
            options["ca_file"] = trusted
    return options


def _frames(address: Address) -> live.Connection:
    options = _options(address.scheme)
    try:
        with av.open(
            address.secret_url, "r", container_options=options, timeout=live.TIMEOUT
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
    if address.scheme.endswith("s") and error.errno == errno.EIO:
        return ConnectionError("TLS failed, perhaps because its certificate is not trusted")
    return ConnectionError(error.strerror)
