"""Run independent pieces of an experiment through joblib, on whatever backend is configured."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed

from facelda.errors import ParameterError
from facelda.parallel import Progress

Result = TypeVar("Result")


@dataclass(frozen=True)
class Jobs:
    n_jobs: int
    progress: Progress | None

    def __post_init__(self) -> None:
        if not isinstance(self.n_jobs, int) or self.n_jobs == 0:
            raise ParameterError(
                f"n_jobs={self.n_jobs!r} must be a number of workers, or -1 for one per core."
            )

    def run(self, work: Callable[..., Result], tasks: Sequence[tuple[Any, ...]]) -> list[Result]:
        """Call `work` with each task's arguments, and return the results in order.

        Large arrays should be arguments of their own, which joblib and Dask send only once.
        """
        results = []
        with _interrupts_ignored():
            coming = Parallel(self.n_jobs, return_as="generator")(delayed(work)(*t) for t in tasks)
        for result in coming:
            results.append(result)
            if self.progress:
                self.progress(len(results), len(tasks))
        return results


@contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """Workers started meanwhile inherit this, so Ctrl-C is left to us and they print nothing."""
    handler = signal.getsignal(signal.SIGINT)
    if handler is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
