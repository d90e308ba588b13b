"""What an evaluation found."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from facelda.errors import ParameterError
from facelda.experiments import intervals, metrics
from facelda.experiments.answers import NOBODY, Answers
from facelda.experiments.dataset import Dataset
from facelda.experiments.intervals import Estimate
from facelda.experiments.splits import Split

LAST_RANK = 20
ROC_RATES = np.logspace(-4, 0, 41)


@dataclass(frozen=True)
class Miss:
    """Sample number `sample` was taken for someone else `times` times; None means for nobody."""

    sample: int
    origin: str
    name: str
    taken_for: str | None
    times: int
    tested: int


@dataclass(frozen=True)
class Result:
    """One method at one training size. Rates are shares of 1, pooled over the splits.

    Attributes:
        train_per_person: None for leave-one-out.
        people: how many are enrolled in each split.
        accuracy: the share of test photos whose nearest person is right.
        differences: this accuracy less each other method's, on the same tests.
        split_accuracies: one for each split.
        rank_curve: the share whose person is among the first 1, 2, ... candidates.
        roc: (false accept rate, true accept rate) for claims that a photo shows a given person.
        open_set_rate: the share named rightly and accepted by the method's own score, where the
            threshold lets in the allowed share of strangers. None where there are no strangers.
        recognizer_open_set_rate: the same, by the score on which a Recognizer accepts.
        stranger_photos: the number of distinct photos that set those thresholds.
        fit_seconds: the median for a split.
        match_seconds: the mean for a photo that is already described.
        misses: the commonest first.
    """

    method: str
    train_per_person: int | None
    people: int
    accuracy: Estimate
    differences: dict[str, Estimate]
    equal_error_rate: float
    open_set_rate: float | None
    recognizer_open_set_rate: float | None
    stranger_photos: int
    fit_seconds: float
    match_seconds: float
    split_accuracies: list[float] = field(repr=False)
    rank_curve: list[float] = field(repr=False)
    roc: list[tuple[float, float]] = field(repr=False)
    misses: list[Miss] = field(repr=False)

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        method: str,
        train_per_person: int | None,
        splits: list[Split],
        closed_set: Mapping[str, Answers],
        open_set: Answers | None,
        false_accept_rate: float,
    ) -> Self:
        """From every method's answers on `splits`, and this one's where there were strangers."""
        own = closed_set[method]
        truth, people = dataset.labels[own.photos], len(set(dataset.labels[splits[0].train]))
        ends = np.cumsum([len(split.test) for split in splits])[:-1]
        # Rates finer than one impostor score cannot be measured.
        rates = ROC_RATES[len(own.impostor) * ROC_RATES >= 1]
        accepted = metrics.accept_rate_at(own.genuine, own.impostor, rates)
        return cls(
            method,
            train_per_person,
            people,
            intervals.accuracy(own.is_right, truth, len(set(own.photos))),
            {
                name: intervals.paired_difference(own.is_right, other.is_right, truth)
                for name, other in closed_set.items()
                if name != method
            },
            metrics.equal_error_rate(own.genuine, own.impostor),
            *_open_set(open_set, false_accept_rate),
            fit_seconds=float(np.median(own.fit_seconds)),
            match_seconds=float(own.match_seconds.sum() / len(truth)),
            split_accuracies=[float(part.mean()) for part in np.split(own.is_right, ends)],
            rank_curve=metrics.rank_curve(own.ranks, min(people, LAST_RANK)).tolist(),
            roc=list(zip(rates.tolist(), accepted.tolist(), strict=True)),
            misses=_misses(dataset, own),
        )


def _open_set(answers: Answers | None, rate: float) -> tuple[float | None, float | None, int]:
    if answers is None or answers.is_stranger.all() or not answers.is_stranger.any():
        return None, None, 0
    known, strange = ~answers.is_stranger, answers.is_stranger
    own, recognizer = (
        metrics.open_set_rate(scores[known], answers.is_right[known], scores[strange], rate)
        for scores in (answers.best, answers.recognizer_best)
    )
    return own, recognizer, len(set(answers.photos[strange]))


def _misses(dataset: Dataset, answers: Answers) -> list[Miss]:
    tested, wrong = Counter(answers.photos.tolist()), ~answers.is_right
    pairs = zip(answers.photos[wrong].tolist(), answers.nearest[wrong].tolist(), strict=True)
    misses = []
    for (number, nearest), times in Counter(pairs).most_common():
        sample = dataset.samples[number]
        other = None if nearest == NOBODY else dataset.people[nearest]
        misses.append(Miss(number, sample.origin, sample.name, other, times, tested[number]))
    return misses


@dataclass(frozen=True, eq=False)
class Results:
    """
    Attributes:
        results: one for each training size and method.
        notices: what to know before trusting them.
        dataset: its `samples` have the `name` and `origin` of each photo.
        splits: for each training size, the indices of the samples on each side.
    """

    protocol: str
    seed: int
    false_accept_rate: float
    results: list[Result]
    notices: list[str]
    dataset: Dataset = field(repr=False)
    splits: dict[int | None, list[Split]] = field(repr=False)

    def result(self, method: str, train_per_person: int | None = None) -> Result:
        """A method's result at a training size, by default the first."""
        for result in self.results:
            if result.method == method and train_per_person in (None, result.train_per_person):
                return result
        known = ", ".join(f"({r.method!r}, {r.train_per_person})" for r in self.results)
        raise ParameterError(f"There is no result ({method!r}, {train_per_person}), only {known}.")

    def to_json(self) -> dict[str, Any]:
        dataset = self.dataset
        return {
            "source": dataset.description,
            "features": dataset.settings.features.name,
            "detector": dataset.settings.detector,
            "protocol": self.protocol,
            "seed": self.seed,
            "false_accept_rate": self.false_accept_rate,
            "people": len(dataset.people),
            "photos": len(dataset.samples),
            "no_face": [sample.origin for sample in dataset.samples if not sample.photo],
            "skipped": [asdict(each) for each in dataset.skipped],
            "notices": self.notices,
            "results": [asdict(result) for result in self.results],
        }
