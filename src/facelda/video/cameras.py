"""Frames from a camera on this machine."""

import time
from functools import partial

import cv2

from facelda.errors import VideoError
from facelda.video import live
from facelda.video.source import Video


def open_camera(number: int) -> Video:
    # OpenCV reads the hundreds as a driver, and a negative number as any camera.
    opened = [_capture(number)] if 0 <= number < 100 else []
    if not opened or not opened[0].isOpened():
        raise VideoError(
            f"Cannot open camera {number}. Check that it is connected, allowed and not in use; "
            "the first camera is 0."
        )
    return live.live_video(
        f"camera {number}", lambda: _frames(opened.pop() if opened else _capture(number))
    )


def _capture(number: int) -> cv2.VideoCapture:
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        return cv2.VideoCapture(number)
    finally:
        cv2.utils.logging.setLogLevel(level)


def _frames(capture: cv2.VideoCapture) -> live.Connection:
    try:
        last = time.monotonic()
        while capture.isOpened() and time.monotonic() - last < live.TIMEOUT:
            is_read, bgr = capture.read()
            if is_read:
                last = time.monotonic()
                yield partial(cv2.cvtColor, bgr, cv2.COLOR_BGR2RGB)
            else:  # cameras stumble, above all as they start
                time.sleep(0.05)
                yield None
    finally:
        capture.release()
    raise ConnectionError(live.NO_PICTURE)
