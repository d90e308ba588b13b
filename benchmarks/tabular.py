"""RegularizedLDA beside each of scikit-learn's solvers, on sets that are not faces.

python -m benchmarks.tabular [keel]
"""

import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit
from threadpoolctl import threadpool_limits

from benchmarks.tables import print_markdown
from benchmarks.tabular_sets import KEEL_SETS, SETS, Labelled
from facelda import RegularizedLDA

SPLITS = 20
MODELS = {
    "Gaussian": RegularizedLDA(rule="gaussian"),
    "Neighbours": RegularizedLDA(),
    "svd": LinearDiscriminantAnalysis(),
    "lsqr": LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto"),
    "eigen": LinearDiscriminantAnalysis(solver="eigen", shrinkage="auto"),
}
# From the mean accuracy, log loss, seconds to fit and seconds to fit and predict, to a cell.
TABLES = {
    "Accuracy in percent": lambda found: f"{100 * found[0]:.1f}",
    "Log loss": lambda found: f"{found[1]:.3f}",
    "CPU ms to fit / to fit and predict_proba": lambda found: (
        f"{1000 * found[2]:,.1f} / {1000 * found[3]:,.1f}"
    ),
}


def trial(model, table: np.ndarray, labels: np.ndarray, train, test) -> list[float]:
    known, unknown = table[train], table[test]
    start = time.process_time()
    try:
        model = clone(model).fit(known, labels[train])
    except np.linalg.LinAlgError:
        return [np.nan] * 4
    fitted = time.process_time()
    probabilities = model.predict_proba(unknown)
    end = time.process_time()
    loss = log_loss(labels[test], probabilities, labels=model.classes_)
    return [model.score(unknown, labels[test]), loss, fitted - start, end - start]


def measure(load: Callable[[], Labelled], count: int) -> tuple[str, list[np.ndarray]]:
    """The set's size in words, and each model's means over the same random splits."""
    table, labels = load()
    splitter = StratifiedShuffleSplit(SPLITS, train_size=count, random_state=0)
    splits = list(splitter.split(table, labels))
    means = [
        np.mean([trial(model, table, labels, *split) for split in splits], axis=0)
        for model in MODELS.values()
    ]
    return f"{count:,} × {table.shape[1]:,}, {len(set(labels))}", means


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")
    with threadpool_limits(1):
        sets = KEEL_SETS if "keel" in sys.argv else SETS
        results = {name: measure(*source) for name, source in sets.items()}
    for title, cell in TABLES.items():
        print(f"\n{title}\n")
        print_markdown(
            ["Set", "Rows × features, classes", *MODELS],
            (
                [name, size, *("fails" if np.isnan(found[0]) else cell(found) for found in means)]
                for name, (size, means) in results.items()
            ),
        )
