"""Train on one side of a split, as `train` would, and record the answers on the other."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from time import perf_counter
from typing import Self

import numpy as np

from facelda.experiments.metrics import ranks
from facelda.experiments.splits import Split
from facelda.recognition.gallery import Gallery
from facelda.recognition.matcher import Matcher
from facelda.recognition.settings import DEFAULT_METHOD
from facelda.subspace.arrays import Floats, Integers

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
        recognizer_best: the score that `identify` would give the nearest.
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


def answer(
    gallery: Gallery, labels: Integers, has_face: np.ndarray, split: Split, methods: Sequence[str]
) -> list[Answers]:
    """For each method. `gallery` holds the samples that have a face.

    A photo with no face teaches nothing on the training side, and is missed on the other.
    """
    places, seen = np.cumsum(has_face) - 1, has_face[split.test]
    train, probes = split.train[has_face[split.train]], gallery.probes(places[split.test[seen]])
    shape = 2, len(split.test), labels.max() + 1
    if not len(train) or not probes:
        return [_answers(np.full(shape, -np.inf), labels, split, m, 0, 0) for m in methods]

    started = perf_counter()
    learnt, photos = gallery.selected(places[train])
    people = labels[has_face][photos[learnt.aligned.starts]]
    shared, diagnostics = Matcher.fit(learnt, DEFAULT_METHOD)
    shared_seconds, answers = perf_counter() - started, []
    for method in methods:
        started = perf_counter()
        matcher = shared.ranked_by(method, learnt, diagnostics)
        fitted, comparison = perf_counter(), np.full(shape, -np.inf, np.float32)
        comparison[np.ix_(np.arange(2), seen, people)] = matcher.compare(probes)
        seconds = shared_seconds + fitted - started, perf_counter() - fitted
        answers.append(_answers(comparison, labels, split, method, *seconds))
    return answers


def _answers(
    comparison: Floats,
    labels: Integers,
    split: Split,
    method: str,
    fit_seconds: float,
    match_seconds: float,
) -> Answers:
    (closeness, scores), truth = comparison, labels[split.test]
    own = scores if method == DEFAULT_METHOD else closeness
    each, nearest, people = np.arange(len(truth)), closeness.argmax(axis=1), np.arange(own.shape[1])
    is_impostor = np.isin(people, labels[split.train]) & (people != truth[:, None])
    return Answers(
        photos=split.test,
        is_stranger=~np.isin(truth, labels[split.train]),
        nearest=np.where(closeness[each, nearest] > -np.inf, nearest, NOBODY),
        ranks=ranks(closeness, truth),
        genuine=own[each, truth],
        best=own[each, nearest],
        recognizer_best=scores[each, nearest],
        impostor=_subsampled(own[is_impostor]),
        fit_seconds=np.array([fit_seconds]),
        match_seconds=np.array([match_seconds]),
    )


def _subsampled(scores: Floats) -> Floats:
    if len(scores) <= MOST_IMPOSTORS:
        return scores
    return np.random.default_rng(0).choice(scores, MOST_IMPOSTORS, replace=False)
