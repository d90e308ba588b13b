"""Try a gallery on itself: refit without some people and some photos, and show it those."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from facelda.parallel import map_shares
from facelda.recognition.matcher import Matcher
from facelda.subspace.arrays import Floats, Integers, by_class
from facelda.subspace.neighbours import unit_rows

FOLDS = 5
SHARED_FOLDS_FROM = 15  # people; with as many, one refit can lack both people and photos
MOST_PAIRED = 96  # photos on each side of a fold's pairs

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Size:
    """What the prior needs to know of a gallery: its people, and the mean of 1/√(their shots)."""

    people: int
    sparseness: float

    @classmethod
    def of(cls, labels: Integers, shots: Integers) -> "Size":
        people = np.unique(np.stack([labels, shots]), axis=1)[0]
        counts = np.unique(people, return_counts=True)[1]
        return cls(len(counts), float(np.mean(counts**-0.5)))


@dataclass(frozen=True, eq=False)
class Trial:
    """One refit's answers. People are numbered as in the whole gallery.

    Attributes:
        size: of the refitted gallery.
        photos: (n,), the photos that it had not seen.
        is_stranger: (n,), whether their person was left out altogether.
        nearest: (n,), whom it took each for.
        evidence: (n,), for that person.
        own_evidence: (n,), for the person in the photo; meaningless for strangers.
        pair_people: (m, 2), the two people of each pair of photos, one at least a stranger.
        pair_evidence: (m,), that they are one.
    """

    size: Size
    photos: Integers
    is_stranger: Mask
    nearest: Integers
    evidence: Floats
    own_evidence: Floats
    pair_people: Integers
    pair_evidence: Floats


def number_shots(rows: Floats, labels: Integers, burst_cosine: float) -> Integers:
    """Number each person's distinct shots from 0. The frames of a burst share a number."""
    shots = np.zeros(len(labels), int)
    for own in by_class(np.arange(len(labels)), labels):
        directions = unit_rows(rows[own].astype(np.float32))
        is_close = directions @ directions.T >= burst_cosine
        waiting = np.ones(len(own), bool)
        for number in range(len(own)):
            first = waiting.argmax()
            members = waiting & is_close[first]
            members[first] = True
            shots[own[members]] = number
            waiting &= ~members
            if not waiting.any():
                break
    return shots


def run_trials(
    descriptors: Floats,
    labels: Integers,
    shots: Integers,
    fit: Callable[[Floats, Integers], Matcher],
) -> list[Trial]:
    """Each person is a stranger once, and each shot that has a fellow is held out once."""
    rows = descriptors[:, 0].astype(np.float32)

    def run(absent: Mask, held: Mask) -> Trial:
        kept, photos = ~(absent | held), np.flatnonzero(absent | held)
        people, kept_labels = np.unique(labels[kept], return_inverse=True)
        matcher = fit(descriptors[kept], kept_labels)
        closeness, evidence = matcher.compare(rows[photos])
        each, nearest = np.arange(len(photos)), closeness.argmax(axis=1)
        own = np.minimum(np.searchsorted(people, labels[photos]), len(people) - 1)
        first, second = _thinned(np.flatnonzero(absent)), _thinned(np.arange(len(labels)))
        pair_people = np.stack(np.meshgrid(labels[first], labels[second], indexing="ij"), axis=-1)
        differ = pair_people[..., 0] != pair_people[..., 1]
        return Trial(
            Size.of(labels[kept], shots[kept]),
            photos,
            absent[photos],
            people[nearest],
            evidence[each, nearest],
            evidence[each, own],
            pair_people[differ],
            matcher.space.pair_evidence(rows[first], rows[second])[differ],
        )

    return map_shares(
        lambda share: [run(*fold) for fold in share], list(_folds(rows, labels, shots))
    )


def _folds(rows: Floats, labels: Integers, shots: Integers) -> Iterator[tuple[Mask, Mask]]:
    """Masks of the photos of absent people, and of the held-out photos of the others."""
    people = labels[-1] + 1
    fold = (_places(rows, labels) % FOLDS)[labels]
    can_spare = (np.bincount(labels, shots) > 0)[labels]
    none = np.zeros(len(labels), bool)
    for number in range(FOLDS):
        absent = (fold == number) & (people > 1)
        if people >= SHARED_FOLDS_FROM:
            folds = [(absent, can_spare & ((fold + 1 + shots % (FOLDS - 1)) % FOLDS == number))]
        else:
            folds = [(absent, none), (none, can_spare & ((fold + shots) % FOLDS == number))]
        yield from (masks for masks in folds if np.any(masks))


def _places(rows: Floats, labels: Integers) -> Integers:
    """An order of the people in which the most alike are adjacent, so never absent together."""
    sums = [own.sum(axis=0) for own in by_class(rows, labels)]
    directions = unit_rows(np.array(sums))
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -1)
    people = np.argsort(-cosines.max(axis=1), kind="stable")
    in_pairs = np.stack([people, cosines.argmax(axis=1)[people]], axis=1).ravel()
    return np.argsort(list(dict.fromkeys(in_pairs.tolist())))


def _thinned(indices: Integers) -> Integers:
    return indices[:: len(indices) // MOST_PAIRED + 1]
