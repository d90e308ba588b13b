"""scikit-learn's input checks, extended to image stacks and raising this package's errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn import exceptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from facelda.errors import FaceldaError, ParameterError
from facelda.subspace.arrays import Floats, Labels, as_rows

from .chunked import in_row_blocks, is_dask_array


class InputTypeError(ParameterError, TypeError):
    """Input of a kind that cannot be used, where scikit-learn's callers expect a TypeError."""


class NotFittedError(FaceldaError, exceptions.NotFittedError):  # type: ignore[misc]
    """An estimator is used before `fit` or `partial_fit`."""


@contextmanager
def own_errors() -> Iterator[None]:
    try:
        yield
    except FaceldaError:
        raise
    except ValueError as error:
        raise ParameterError(str(error)) from error
    except TypeError as error:
        raise InputTypeError(str(error)) from error


@own_errors()
def checked_samples(estimator: Any, X: Any, *, reset: bool) -> Floats:
    """Return X as float rows (n, d) or images (n, h, w), and record or compare its features.

    Finiteness is left to the products that follow, which show it without another pass.
    """
    if not hasattr(X, "shape"):
        X = np.asarray(X)
    shape = X.shape
    if len(shape) > 3:
        raise ParameterError(
            f"X has shape {shape}; give rows (n, features) or grey images (n, height, width)."
        )
    rows: Floats = validate_data(
        estimator,
        as_rows(np.asarray(X)) if len(shape) == 3 else X,
        reset=reset,
        dtype=[np.float64, np.float32],
        ensure_all_finite=False,
    )
    return rows.reshape(shape)


@own_errors()
def checked_outputs(X: Any, n_outputs: int) -> Any:
    """Return X as float rows (n, n_outputs), such as `transform` gives."""
    if is_dask_array(X) and X.ndim == 2:
        X = in_row_blocks(X)
    else:
        X = check_array(X, dtype=[np.float64, np.float32])
    if X.shape[1] != n_outputs:
        raise ParameterError(f"X has {X.shape[1]} columns, and transform gives {n_outputs}.")
    return X


@own_errors()
def checked_labels(y: Any, n_samples: int) -> Labels:
    if y is None:
        raise ParameterError("This estimator requires y to be passed, but the target y is None.")
    labels: Labels = column_or_1d(
        check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True
    )
    if len(labels) != n_samples:
        raise ParameterError(f"X has {n_samples} samples and y has {len(labels)} labels.")
    # scikit-learn's check warns of many small classes, which is the usual case with faces.
    if labels.dtype.kind not in "iubU":
        check_classification_targets(np.repeat(np.unique(labels), 2))
    return labels
