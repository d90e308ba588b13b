"""Fit a method on one side of a split, as `train` would, and record its answers on the other."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from time import perf_counter
from typing import Self

import numpy as np

from facelda.descriptors.describe import descriptor_named
from facelda.experiments.metrics import ranks
from facelda.experiments.splits import Split
from facelda.recognition.matcher import Matcher
from facelda.subspace.arrays import Floats, Integers, squared_norms

NOBODY = -1
MOST_IMPOSTORS = 100_000  # scores kept from one split


@dataclass(frozen=True, eq=False)
class Answers:
    """One entry for each test, except where said.

    Attributes:
        photos: which photo was tested.
        is_stranger: whether its person was left out of the split's training side.
        nearest: whom it was taken for; NOBODY where it has no face.
        ranks: its own person's place among the candidates.
        genuine, best: the method's own scores for its own person and for the nearest.
        recognizer_best: the evidence by which a Recognizer would accept the nearest.
        impostor: the method's own scores for the other people, in no order.
        fit_seconds, match_seconds: one entry for each split.
    """

    photos: Integers
    is_stranger: np.ndarray
    nearest: Integers
    ranks: Integers
    genuine: Floats
    best: Floats
    recognizer_best: Floats
    impostor: Floats
    fit_seconds: Floats
    match_seconds: Floats

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @property
    def is_right(self) -> np.ndarray:
        return np.asarray(self.ranks == 1)


def fit_matcher(
    descriptors: Floats, labels: Integers, photos: Integers, method: str, features: str
) -> tuple[Matcher, Integers]:
    """A matcher of these photos, and the labels that its columns stand for."""
    photos = photos[np.argsort(labels[photos], kind="stable")]
    people, numbers = np.unique(labels[photos], return_inverse=True)
    chosen = descriptors[photos].astype(np.float32)
    return Matcher.fit(chosen, numbers, method, descriptor_named(features)), people


def answer(
    descriptors: Floats,
    labels: Integers,
    has_face: np.ndarray,
    split: Split,
    method: str,
    features: str,
) -> Answers:
    """A photo with no face teaches nothing on the training side, and is missed on the other."""
    train, truth, seen = (
        split.train[has_face[split.train]],
        labels[split.test],
        has_face[split.test],
    )
    closeness, own, evidence = np.full((3, len(truth), labels.max() + 1), -np.inf, np.float32)
    started = fitted = perf_counter()
    if len(train) and seen.any():
        matcher, people = fit_matcher(descriptors, labels, train, method, features)
        fitted = perf_counter()
        cells = np.ix_(seen, people)
        rows = descriptors[split.test[seen], 0].astype(np.float32)
        closeness[cells], evidence[cells] = matcher.compare(rows)
        own = (
            evidence
            if matcher.neighbours is None
            else closeness / _spread(matcher.neighbours.points)
        )
    finished = perf_counter()

    each, nearest = np.arange(len(truth)), closeness.argmax(axis=1)
    is_rival = np.isin(np.arange(own.shape[1]), labels[split.train]) & (
        np.arange(own.shape[1]) != truth[:, None]
    )
    return Answers(
        photos=split.test,
        is_stranger=~np.isin(truth, labels[split.train]),
        nearest=np.where(closeness[each, nearest] > -np.inf, nearest, NOBODY),
        ranks=ranks(closeness, truth),
        genuine=own[each, truth],
        best=own[each, nearest],
        recognizer_best=evidence[each, nearest],
        impostor=_thinned(own[is_rival]),
        fit_seconds=np.array([fitted - started]),
        match_seconds=np.array([finished - fitted]),
    )


def _spread(points: Floats) -> float:
    """The gallery's mean squared radius: a unit in which different fits' distances compare."""
    return float(squared_norms(points).mean()) or 1.0


def _thinned(scores: Floats) -> Floats:
    if len(scores) <= MOST_IMPOSTORS:
        return scores
    return np.random.default_rng(0).choice(scores, MOST_IMPOSTORS, replace=False)
