"""The answers that a recogniser gives, and the one rule that accepts or rejects."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from facelda.faces.geometry import Box
from facelda.subspace.arrays import Floats


def is_accepted(score: float, threshold: float) -> bool:
    return score >= threshold


@dataclass(frozen=True)
class Match:
    """One face in a photo.

    Attributes:
        name: the person, or None for a stranger.
        nearest: the closest enrolled person, even for a stranger. None only if nobody is enrolled.
        score: about one stranger's face in 10 ** score scores as high.
        box: (x, y, width, height) in the upright photo.
        candidates: the closest (name, score) pairs, closest first.
    """

    name: str | None
    nearest: str | None
    score: float
    box: Box
    candidates: list[tuple[str, float]]

    @classmethod
    def decide(
        cls,
        people: Sequence[str],
        closeness: Floats,
        scores: Floats,
        box: Box,
        threshold: float,
        top: int,
    ) -> "Match":
        """From one face's closeness to, and score for, each of the people."""
        if not people:
            return cls(None, None, 0.0, box, [])
        last = -min(top, len(people))
        near = np.flatnonzero(closeness >= np.partition(closeness, last)[last])
        order = near[np.argsort(-closeness[near], kind="stable")[:top]]
        # Nobody is more believable than someone closer.
        ranked = np.minimum.accumulate(scores[order]).tolist()
        candidates = [(people[index], score) for index, score in zip(order, ranked, strict=True)]
        nearest, score = candidates[0]
        name = nearest if is_accepted(score, threshold) else None
        return cls(name, nearest, score, box, candidates)

    def unnamed(self) -> "Match":
        """The same for a box with no face in it, which no threshold accepts."""
        candidates = [(name, min(score, 0.0)) for name, score in self.candidates]
        return Match(None, self.nearest, min(self.score, 0.0), self.box, candidates)

    def to_json(self) -> dict[str, object]:
        """The form that the command and the HTTP API print."""
        return {
            "name": self.name,
            "nearest": self.nearest,
            "score": self.score,
            "box": list(self.box),
            "candidates": [list(candidate) for candidate in self.candidates],
        }


@dataclass(frozen=True, eq=False)
class FoundFace:
    """One face in a photo: its (x, y, width, height), and a unit vector to compare by cosine."""

    box: Box
    embedding: Floats


@dataclass(frozen=True)
class Verification:
    """Whether two photos show one person. One pair of strangers in 10 ** score does as well."""

    same: bool
    score: float

    def __bool__(self) -> bool:
        return self.same
