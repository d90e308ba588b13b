"""Ways to divide labelled photos into those to learn from and those to test on.

`labels` gives each photo's person. `pictures` gives identical photos the same value; a picture is
then learnt from once, and none of its copies is tested. Without it every photo counts as distinct.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb, prod

import numpy as np
from numpy.typing import ArrayLike

from facelda.errors import ParameterError
from facelda.subspace.arrays import Integers
from facelda.subspace.checks import check_count

STRANGER_FOLDS = 4
MOST_REPEATS = 10_000


@dataclass(frozen=True, eq=False)
class Split:
    """Ascending indices of photos."""

    train: Integers
    test: Integers


class Splitter:
    """People with no picture to spare take no part in a split, except as strangers."""

    def __init__(self, labels: ArrayLike, pictures: ArrayLike | None = None) -> None:
        self._labels = _numbered(labels)
        self._pictures = np.arange(len(self._labels)) if pictures is None else _numbered(pictures)
        albums: dict[int, dict[int, int]] = {}
        pairs = zip(self._labels.tolist(), self._pictures.tolist(), strict=True)
        for photo, (label, picture) in enumerate(pairs):
            albums.setdefault(label, {}).setdefault(picture, photo)
        self._albums = [np.array(list(album.values())) for album in albums.values()]

    @property
    def counts(self) -> list[int]:
        """Each person's number of distinct pictures."""
        return [len(album) for album in self._albums]

    def random(self, k: int, repeats: int, seed: int = 0) -> list[Split]:
        """Distinct splits with k pictures of each person; fewer than `repeats` if no more exist.

        More repeats extend the list and leave its start unchanged.
        """
        albums = self._albums_beyond(k)
        repeats = check_count("repeats", repeats, MOST_REPEATS, "the most allowed")
        repeats = min(repeats, prod(comb(len(album), k) for album in albums))
        generator = _generator(seed, k)
        splits: dict[bytes, Split] = {}
        while len(splits) < repeats:
            split = self._split(generator.permutation(album)[:k] for album in albums)
            splits.setdefault(split.train.tobytes(), split)
        return list(splits.values())

    def first(self, k: int) -> Split:
        """Learn from each person's first k pictures."""
        return self._split(album[:k] for album in self._albums_beyond(k))

    def leave_one_out(self) -> list[Split]:
        """One split for each picture, which is tested while all others are learnt."""
        photos = np.concatenate(self._albums_beyond(1))
        pictures = self._pictures[photos]
        return [self._split([photos[pictures != held]], photos) for held in dict.fromkeys(pictures)]

    def leave_one_each_out(self) -> list[Split]:
        """Split i tests picture i of each person who has one."""
        albums = self._albums_beyond(1)
        return [
            self._split(album[np.arange(len(album)) != place] for album in albums)
            for place in range(max(map(len, albums)))
        ]

    def with_strangers(self, splits: Sequence[Split], seed: int = 0) -> list[Split]:
        """The splits less a quarter of their people, in turn. Whoever is not learnt is tested.

        There are at least four, so that everyone is a stranger. At least two people stay, so of
        two nobody leaves, and the list is empty unless others have too few pictures to take part.
        """
        people = _generator(seed).permutation(np.unique(self._labels[splits[0].train]))
        folds = [people[i::STRANGER_FOLDS] for i in range(min(STRANGER_FOLDS, len(people)))]
        if len(people) < 3:
            folds = [people[:0]]
        open_set = []
        for turn in range(max(len(splits), len(folds))):
            split, absent = splits[turn % len(splits)], folds[turn % len(folds)]
            train = split.train[~np.isin(self._labels[split.train], absent)]
            is_stranger = ~np.isin(self._labels, self._labels[train])
            if is_stranger.any():
                strangers = np.flatnonzero(is_stranger & self._is_unseen(train))
                open_set.append(Split(train, np.union1d(split.test, strangers)))
        return open_set

    def _albums_beyond(self, k: int) -> list[Integers]:
        most = sorted([0, 0, *self.counts])[-2] - 1
        if most < 1:
            raise ParameterError(
                "Testing takes at least 2 people with 2 different photos each, and there are "
                f"{sum(count > 1 for count in self.counts)}. Add photos."
            )
        check_count("train_per_person", k, most, "so that two people keep a photo to test")
        return [album for album in self._albums if len(album) > k]

    def _split(self, parts: Iterable[Integers], eligible: Integers | None = None) -> Split:
        """Test the unseen photos of the people in `eligible`, by default those who are learnt."""
        train = np.sort(np.concatenate(list(parts)))
        takes_part = np.isin(self._labels, self._labels[train if eligible is None else eligible])
        test = np.flatnonzero(takes_part & self._is_unseen(train))
        if not len(test):
            raise ParameterError(
                "A split leaves no photo to test, as the same pictures are filed under several "
                "names. Remove the copies."
            )
        return Split(train, test)

    def _is_unseen(self, train: Integers) -> np.ndarray:
        return ~np.isin(self._pictures, self._pictures[train])


def _numbered(values: ArrayLike) -> Integers:
    return np.unique(values, return_inverse=True)[1]


def _generator(seed: int, *purpose: int) -> np.random.Generator:
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ParameterError(f"seed={seed!r} must be a whole number, 0 or more.")
    return np.random.default_rng([seed, *purpose])
