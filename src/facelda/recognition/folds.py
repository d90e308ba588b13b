"""Cross-validation folds: each leaves out some people, and some photos of the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facelda.recognition.samples import Mask
from facelda.recognition.trust import FEW_PEOPLE
from facelda.subspace.arrays import Integers

FOLDS = 5
# In a fold. They keep the time linear in the number of people, and the memory bounded.
MOST_PROBES, MOST_COMPARISONS = 1000, 3_000_000


@dataclass(frozen=True, eq=False)
class Fold:
    """Masks over a model's photos: those that are learnt from, and those that are then tried."""

    kept: Mask
    probes: Mask


def folds_of(labels: Integers, shots: Integers) -> Iterator[Fold]:
    """Each person is a stranger once, and each shot that has a fellow is held out once.

    A gallery too small to calibrate itself leaves nobody out.
    """
    has_strangers = int(labels.max()) >= FEW_PEOPLE
    most = min(MOST_PROBES, MOST_COMPARISONS // (int(labels.max()) + 1))
    can_spare = (np.bincount(labels, shots) > 0)[labels]
    turn = (labels + 1 + shots % (FOLDS - has_strangers)) % FOLDS
    for number in range(FOLDS):
        unseen = (has_strangers & (labels % FOLDS == number)) | (can_spare & (turn == number))
        if unseen.any() and not unseen.all():
            probes = np.zeros_like(unseen)
            probes[np.flatnonzero(unseen)[:: -(-unseen.sum() // most)]] = True
            yield Fold(~unseen, probes)
