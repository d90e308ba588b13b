"""From the scores of classes to calibrated probabilities."""

import numpy as np

from .arrays import Floats, Integers, squared_norms


def log_softmax(scores: Floats) -> Floats:
    """Log-probabilities (n, C) that differ as the scores do."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    normalised: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return normalised


def brier_score(scores: Floats, labels: Integers, shares: Floats) -> float:
    """The squared error of the probabilities behind scores (n, C), averaged with `shares` (n,)."""
    errors = np.exp(log_softmax(scores))
    errors[np.arange(len(labels)), labels] -= 1
    return float(shares @ squared_norms(errors))


def likeliest_factors(scores: Floats, labels: Integers, shares: Floats) -> Floats:
    """The positive factors (k,) for k kinds of scores (k, n, C) whose sum has the least log loss.

    The n samples are held-out ones, and `shares` (n,) are their weights, of sum 1.
    """
    from scipy.optimize import minimize  # slow to import, and needed only here

    rows = np.arange(len(labels))
    scores = scores - scores[:, rows, labels, None]
    sizes = np.abs(scores).mean(axis=(1, 2))
    sizes[sizes == 0] = 1
    scores /= sizes[:, None, None]
    # Half an error is imagined, as under Jeffreys' prior, so that n hits leave the factors finite.
    # It is made on a close call: the lower quartile of the margins.
    is_own = labels[:, None] == np.arange(scores.shape[2])
    rivals = scores[:, rows, np.where(is_own, -np.inf, scores.sum(axis=0)).argmax(axis=1)]
    targets = 0.5 / (len(labels) + 1) * np.quantile(rivals, 0.75, axis=1)

    def loss(factors: Floats) -> tuple[float, Floats]:
        logs = log_softmax(np.tensordot(factors, scores, 1))
        expected = np.einsum("knc,nc->kn", scores, np.exp(logs)) @ shares
        return float(-logs[rows, labels] @ shares - factors @ targets), expected - targets

    found = minimize(
        loss,
        np.ones(len(scores)),
        jac=True,
        method="L-BFGS-B",
        bounds=[(1e-6, None)] * len(scores),
        tol=1e-14,
    )
    factors: Floats = found.x / sizes
    return factors


def led_by(scores: Floats, winners: Integers) -> Floats:
    """Scores (n, C) in which each row's winner (n,) has changed places with the best."""
    rows, best = np.arange(len(scores)), scores.argmax(axis=1)
    swapped = scores.copy()
    swapped[rows, winners], swapped[rows, best] = scores[rows, best], scores[rows, winners]
    return swapped
