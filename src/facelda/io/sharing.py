"""Work on files that other programs may have open."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

Result = TypeVar("Result")

PATIENCE = 5.0  # seconds


def retry_if_locked(action: Callable[[], Result]) -> Result:
    """Windows and its shares refuse to replace or move a file while anything reads it.

    A server, a virus scanner or an indexer soon lets go, so a refused action is tried again.
    """
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            return action()
        time.sleep(0.02)
    try:
        return action()
    except PermissionError as error:
        reason = "access is denied, or another program has it open"
        raise PermissionError(error.errno, reason, error.filename2 or error.filename) from error
