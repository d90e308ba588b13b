"""The threads that recognise, so that the event loop never waits for them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypeVar

from fastapi import Depends, Request

from facelda.parallel import WORKERS
from facelda.recognition.recognizer import Recognizer
from facelda.web.served import ServedModel

Result = TypeVar("Result")


class Workers:
    """FastAPI's own threads end when idle, and each new thread has to load a detector."""

    def __init__(self, model: ServedModel) -> None:
        _keep_freed_memory()
        self.model = model
        self._readers = ThreadPoolExecutor(max(2, WORKERS), thread_name_prefix="facelda-read")
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="facelda-write")

    async def read(self, question: Callable[[Recognizer], Result]) -> Result:
        task = self._readers.submit(lambda: question(self.model.current()))
        return await asyncio.wrap_future(task)

    async def change(self, action: Callable[[Recognizer], Result]) -> Result:
        """Changes take turns, and reads go on beside them."""
        return await asyncio.wrap_future(self._writer.submit(self.model.change, action))


def _keep_freed_memory() -> None:
    """glibc keeps blocks for reuse only up to the largest it has freed, and at most 32 MB.

    Otherwise each photo's buffers come fresh from the system, at a page fault for every 4 KB.
    """
    bytes(31 * 2**20)


async def _of_app(request: Request) -> Workers:
    workers: Workers = request.app.state.workers
    return workers


AppWorkers = Annotated[Workers, Depends(_of_app)]
