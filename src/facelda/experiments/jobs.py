"""Run independent pieces of an experiment through joblib, on whatever backend is configured."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed

from facelda.errors import ParameterError
from facelda.recognition.intake import Progress

Result = TypeVar("Result")


def run_all(
    work: Callable[..., Result],
    tasks: Sequence[tuple[Any, ...]],
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> list[Result]:
    """Call `work` with each task's arguments, and return the results in order.

    Large arrays should be arguments of their own, which joblib and Dask send only once.
    """
    if not isinstance(n_jobs, int) or n_jobs == 0:
        raise ParameterError(f"n_jobs={n_jobs!r} must be a number of workers, or -1 for all cores.")
    results = []
    for result in Parallel(n_jobs, return_as="generator")(delayed(work)(*task) for task in tasks):
        results.append(result)
        if progress:
            progress(len(results), len(tasks))
    return results
