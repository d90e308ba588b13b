"""Threads over photos. Decoding, OpenCV and NumPy all release the interpreter's lock."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

import cv2

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[int, int], object]  # called with the amount done so far, and the total

WORKERS = max(1, min(cv2.getNumberOfCPUs(), 8))
LARGEST_SHARE = 32  # faces; with 16, threads trade the lock so often that crops take 15% longer


def map_shares(
    work: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item]
) -> list[Result]:
    """Deal the items out in shares, run `work` on each, and join the results in order."""
    size = max(1, min(LARGEST_SHARE, len(items) // (2 * WORKERS)))
    shares = [items[start : start + size] for start in range(0, len(items), size)]
    if len(shares) < 2 or WORKERS == 1:
        return [result for share in shares for result in work(share)]
    with single_threaded_blas():
        return [result for results in _pool(os.getpid()).map(work, shares) for result in results]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Lasting, as each thread loads a detector; and one per process, as a fork has no threads."""
    return ThreadPoolExecutor(WORKERS, thread_name_prefix="facelda")


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


_lock = threading.Lock()
_limit = ExitStack()
_users = 0


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """For work beside other threads, from which BLAS's would take a core by spinning when idle.

    The limit is the whole process's, so the first caller sets it and the last lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_blas().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
