"""Checks of arguments, whose errors name the value and the limit."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np

from facelda.errors import ParameterError

from .arrays import Floats

# Sums of smaller squares run out of digits.
SMALLEST_SQUARE = np.finfo(float).tiny / np.finfo(float).eps


class CountError(ParameterError):
    """The argument `name` is not a whole number from 1 to `limit`."""

    name: str
    limit: int


def check_count(name: str, value: object, limit: int, reason: str) -> int:
    """Return `value` if it is a whole number from 1 to `limit`; `reason` explains the limit."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= limit:
        error = CountError(f"{name}={value!r} must be an integer from 1 to {limit}, {reason}.")
        error.name, error.limit = name, limit
        raise error
    return int(value)


def check_number(name: str, value: object, low: float, high: float = np.inf) -> float:
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise ParameterError(f"{name}={value!r} must be a finite number.")
    if not low <= float(value) <= high:
        limits = f"from {low:g} to {high:g}" if np.isfinite(high) else f"at least {low:g}"
        raise ParameterError(f"{name}={value!r} must be {limits}.")
    return float(value)


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ParameterError(f"{name}={value!r} must be one of {', '.join(map(repr, choices))}.")


def check_finite(result: Floats) -> None:
    """Bad values spread into any product, and checking that spares a pass over the samples."""
    if not np.isfinite(result).all():
        raise ParameterError("The samples contain NaN, infinity or values too large to square.")


def check_squares(squares: Floats, samples: Floats) -> None:
    """Refuse samples whose sums of squared deviations have overflowed or underflowed."""
    check_finite(squares)
    if squares.max() < SMALLEST_SQUARE and (samples != samples[0]).any():
        raise ParameterError("The samples differ by amounts too small to square; rescale them.")
