"""Timing and peak memory, for all benchmarks."""

import math
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

Work = Callable[[], object]

# An idle BLAS thread spins for a while, and would take a core from whatever is timed next.
SETTLING_SECONDS = 0.15


@dataclass(frozen=True)
class Row:
    """One piece of work, timed beside a peer."""

    work: str
    peer: str
    seconds: float
    peer_seconds: float
    peak_mb: float

    @property
    def speedup(self) -> float:
        return self.peer_seconds / self.seconds


def best_seconds(work: Work, repeats: int = 5, patience: float = 2.0) -> float:
    """The shortest of `repeats` runs, or of as many as start within `patience` seconds."""
    time.sleep(SETTLING_SECONDS)
    best, deadline = math.inf, time.perf_counter() + patience
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        end = time.perf_counter()
        best = min(best, end - start)
        if end > deadline:
            break
    return best


def peak_mb(work: Work) -> float:
    """The most that Python and NumPy hold at once during `work`, beyond what they held before.

    Memory that C libraries allocate themselves, such as LAPACK's workspace, is not seen.
    """
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def compare(work: str, ours: Work, peer: str, theirs: Work, repeats: int = 5) -> Row:
    """Time both in turn. Memory is traced in a run of its own, since tracing slows it."""
    peak = peak_mb(ours)
    return Row(work, peer, best_seconds(ours, repeats), best_seconds(theirs, repeats), peak)
