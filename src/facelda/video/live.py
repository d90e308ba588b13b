"""The newest frame of a live source, which is reconnected for as long as it takes."""

import logging
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeAlias

from facelda.faces.geometry import Pixels
from facelda.video.source import Frames, Video

# Each frame comes as a function that gives its pixels, so that a dropped one is not converted.
# None stands for no frame yet.
Connection: TypeAlias = Generator[Callable[[], Pixels] | None, None, None]

TIMEOUT = 5.0  # seconds without a frame, after which a source is lost
FIRST_RETRY, LONGEST_RETRY = 0.1, 1.0  # seconds
NO_PICTURE = "no picture comes"

logger = logging.getLogger(__name__)


def live_video(name: str, connect: Callable[[], Connection]) -> Video:
    """A connection that ends or raises ConnectionError is made again. Other errors are final."""
    source = _LiveSource(name, connect)
    return Video(name, source.frames(), is_live=True, interrupt=source.interrupt)


class _LiveSource:
    """A thread drains the source, so that a slow reader misses frames and never lags."""

    def __init__(self, name: str, connect: Callable[[], Connection]) -> None:
        self._name, self._connect = name, connect
        self._changed = threading.Condition()
        self._newest: tuple[float, Callable[[], Pixels]] | None = None
        self._failure: Exception | None = None
        self._is_stopped = False

    def interrupt(self) -> None:
        self._is_stopped = True  # only a flag, as a signal handler must take no lock

    def frames(self) -> Frames:
        thread = threading.Thread(target=self._drain, name="facelda-camera", daemon=True)
        thread.start()
        is_lost = False
        try:
            while item := self._wait():
                if not isinstance(item, Exception):
                    if is_lost:
                        logger.warning("%s is back.", self._name)
                    is_lost = False
                    yield item[0], item[1]()
                elif not isinstance(item, ConnectionError):
                    raise item
                elif not is_lost:
                    logger.warning("Lost %s: %s. Trying until it answers.", self._name, item)
                    is_lost = True
                    yield time.time(), None
        finally:
            self.interrupt()
            thread.join(LONGEST_RETRY)

    def _wait(self) -> tuple[float, Callable[[], Pixels]] | Exception | None:
        """A failure, or else the newest frame; None once interrupted."""
        deadline = time.monotonic() + TIMEOUT
        with self._changed:
            while not self._is_stopped:
                if failure := self._failure:
                    self._failure = None
                    return failure
                if newest := self._newest:
                    self._newest = None
                    return newest
                if time.monotonic() > deadline:
                    return ConnectionError(NO_PICTURE)
                self._changed.wait(0.1)
        return None

    def _drain(self) -> None:
        delay = FIRST_RETRY
        while not self._is_stopped:
            began = time.monotonic()
            failure = self._read_connection()
            with self._changed:
                self._newest, self._failure = None, failure
                self._changed.notify()
            if not isinstance(failure, ConnectionError):
                return
            has_lasted = time.monotonic() - began > TIMEOUT
            delay = FIRST_RETRY if has_lasted else min(2 * delay, LONGEST_RETRY)
            time.sleep(delay)

    def _read_connection(self) -> Exception:
        """Pass on one connection's frames, and return what ended it."""
        try:
            with closing(self._connect()) as connection:
                for frame in connection:
                    if self._is_stopped:
                        break
                    if frame:
                        with self._changed:
                            self._newest = time.time(), frame
                            self._changed.notify()
        except Exception as error:
            return error
        return ConnectionError("the stream ended")
