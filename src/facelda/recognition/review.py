"""What a gallery's trials say of it: its thresholds, its accuracy, and what looks wrong in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelda.recognition.calibration import Prior, Tail
from facelda.recognition.matches import is_accepted
from facelda.recognition.photos import Photo
from facelda.recognition.trials import Size, Trial
from facelda.subspace.arrays import Floats, Integers

CONVINCING_EXCESS = 4.0  # over the prior's tail; about one stranger in 500
NOTABLE_EXCESS = 2.3  # one in 100
SHARE_OF_GENUINE, TWIN_SHARE = 0.6, 0.45
OUTLIER_DEVIATIONS = 3.5


@dataclass(frozen=True)
class Doubt:
    """A photo that may be mislabelled. `resembles` is whom it looks like instead, if anyone."""

    name: str
    photo: str
    origin: str
    reason: str
    resembles: str | None


@dataclass(frozen=True)
class Review:
    """
    Attributes:
        identify, verify: the tails that turn evidence into scores.
        held_out: how many photos were tried on a model fitted without them.
        right_scores: the scores of those whose nearest person was the right one.
        doubts: probably mislabelled photos.
        lookalikes: pairs of names that look like one person.
        shots: the number of photos, counting a burst of near-duplicates as one.
    """

    identify: Tail
    verify: Tail
    held_out: int
    right_scores: list[float]
    doubts: list[Doubt]
    lookalikes: list[tuple[str, str]]
    shots: int

    @classmethod
    def of_nobody(cls, prior: Prior) -> "Review":
        alone = Size(1, 1.0)
        return cls(prior.identify.expected(alone), prior.verify.expected(alone), 0, [], [], [], 0)

    @property
    def accuracy(self) -> float | None:
        """The share of held-out photos whose nearest person was right; None if none was spare."""
        return len(self.right_scores) / self.held_out if self.held_out else None

    def named_rightly(self, threshold: float) -> float | None:
        """As `accuracy`, counting only those that also reached the threshold."""
        named = sum(is_accepted(score, threshold) for score in self.right_scores)
        return named / self.held_out if self.held_out else None


@dataclass(frozen=True, eq=False)
class _Answers:
    """The answers of all trials to strangers or to held-out photos, as excesses over the prior."""

    photos: Integers
    nearest: Integers
    excess: Floats
    own_excess: Floats

    @classmethod
    def of(cls, trials: Sequence[Trial], prior: Prior, strangers: bool) -> "_Answers":
        columns: list[tuple[Integers, Integers, Floats, Floats]] = []
        for trial in trials:
            tail, chosen = prior.identify.expected(trial.size), trial.is_stranger == strangers
            excesses = tail.excess(trial.evidence[chosen]), tail.excess(trial.own_evidence[chosen])
            columns.append((trial.photos[chosen], trial.nearest[chosen], *excesses))
        nothing = np.empty(0, int), np.empty(0, int), np.empty(0), np.empty(0)
        return cls(*map(np.concatenate, zip(nothing, *columns, strict=True)))


def review(
    photos: Sequence[Photo], labels: Integers, shots: Integers, trials: list[Trial], prior: Prior
) -> Review:
    names = list(dict.fromkeys(photo.name for photo in photos))
    strangers, held = (_Answers.of(trials, prior, strangers) for strangers in (True, False))
    usual = float(np.median(held.own_excess)) if len(held.photos) else 0.0
    convincing = max(CONVINCING_EXCESS, SHARE_OF_GENUINE * usual)

    twins = _twins(strangers, labels, max(CONVINCING_EXCESS, TWIN_SHARE * usual))
    repeats = _repeats(photos, labels)
    suspects = _mislabelled(held, labels, convincing, twins) | repeats

    # Where two names hold one face, neither is a stranger to the other.
    mixed = np.eye(len(names), dtype=bool)
    confused = [(labels[i], other) for i, other in suspects.items() if other is not None]
    for one, other in (*twins, *confused):
        mixed[one, other] = mixed[other, one] = True
    size = Size.of(labels, shots)
    is_clean = ~mixed[labels[strangers.photos], strangers.nearest]
    identify = prior.identify.refined(size, strangers.excess[is_clean], held.own_excess)
    pair_excesses = [
        prior.verify.expected(t.size).excess(t.pair_evidence[~mixed[tuple(t.pair_people.T)]])
        for t in trials
    ]
    verify = prior.verify.refined(size, np.concatenate([[], *pair_excesses]), held.own_excess)

    expected = prior.identify.expected(size)
    right = held.excess[held.nearest == labels[held.photos]]
    doubts = []
    for index, person in sorted(suspects.items()):
        photo, resembles = photos[index], None if person is None else names[person]
        reason = "is unlike this person's other photos"
        if resembles is not None:
            reason = f"{'is also filed under' if index in repeats else 'looks like'} {resembles}"
        doubts.append(Doubt(photo.name, photo.id, photo.origin, reason, resembles))
    return Review(
        identify,
        verify,
        len(held.photos),
        identify.score(expected.level + expected.scale * right).round(3).tolist(),
        doubts,
        [(names[one], names[other]) for one, other in sorted(twins)],
        int(np.unique(np.stack([labels, shots]), axis=1).shape[1]),
    )


def _twins(strangers: _Answers, labels: Integers, convincing: float) -> set[tuple[int, int]]:
    """Pairs of people who, each left out, were mostly and convincingly taken for the other."""
    sure = strangers.excess >= convincing
    taken = np.stack([labels[strangers.photos[sure]], strangers.nearest[sure]], axis=1)
    pairs, counts = np.unique(taken, axis=0, return_counts=True)
    mostly = {
        tuple(pair) for pair in pairs[2 * counts >= np.bincount(labels)[pairs[:, 0]]].tolist()
    }
    return {(one, other) for one, other in mostly if one < other and (other, one) in mostly}


def _mislabelled(
    held: _Answers, labels: Integers, convincing: float, twins: set[tuple[int, int]]
) -> dict[int, int | None]:
    """Held-out photos that passed for someone else, or for no one where nearly all others do."""
    if len(held.photos) == 0:
        return {}
    middle = np.median(held.own_excess)
    deviation = 1.48 * np.median(np.abs(held.own_excess - middle))
    outlying = min(0, middle - OUTLIER_DEVIATIONS * deviation)
    counts = np.bincount(labels)
    found: dict[int, int | None] = {}
    for photo, nearest, excess, own in zip(*(c.tolist() for c in vars(held).values()), strict=True):
        person = int(labels[photo])
        if nearest != person and excess >= convincing:
            if (min(person, nearest), max(person, nearest)) not in twins:
                found[photo] = nearest
        elif own < outlying and counts[person] > 2:
            found[photo] = nearest if nearest != person and excess >= NOTABLE_EXCESS else None
    return found


def _repeats(photos: Sequence[Photo], labels: Integers) -> dict[int, int]:
    """Photos filed under more than one name, each with another of its people."""
    places = defaultdict(list)
    for index, photo in enumerate(photos):
        places[photo.id].append(index)
    return {
        index: int(labels[same[turn - 1]])
        for same in places.values()
        for turn, index in enumerate(same)
        if labels[same[turn - 1]] != labels[index]
    }
