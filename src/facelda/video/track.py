"""An unbroken run of observations of one face."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from facelda.faces.geometry import Pixels, Transform, affine, separation, width_of
from facelda.recognition import pipeline
from facelda.recognition.model import Model
from facelda.subspace.arrays import Floats
from facelda.video import patch
from facelda.video.observer import Observation
from facelda.video.pooling import PooledScore

REMEMBER_EVERY, MOST_REMEMBERED = 0.4, 8  # seconds; observations
LONGEST_FOLLOWED = 0.5  # seconds by pixels alone
FASTEST = 8  # face widths a second


def pair_scores(model: Model, some: Sequence[Observation], others: Sequence[Observation]) -> Floats:
    """`verify`'s score for each pair: (some, others)."""
    features = model.settings.features
    return np.array(
        [[pipeline.pair_score(features, a.probe, b.probe) for b in others] for a in some]
    )


class Track:
    """
    Attributes:
        observation: the latest. `transform` and `last_seen` run ahead while the face is followed.
        company: the tracks that have been in view beside it, and so are other people.
        is_closed: it takes no more observations.
    """

    def __init__(self, observation: Observation) -> None:
        self.pooled = PooledScore()
        self.first = self.observation = observation
        self.first_seen = self.last_seen = observation.time
        self.transform = observation.transform
        self.company: set[Track] = set()
        self.is_closed = False
        self._velocity = np.zeros(2)
        self._remembered = deque([observation], maxlen=MOST_REMEMBERED)

    @property
    def name(self) -> str | None:
        return self.pooled.name

    @property
    def memory(self) -> list[Observation]:
        """Observations from its last seconds; the very last may show the face half hidden."""
        return [*self._remembered, self.observation]

    def see(self, observation: Observation, pixels: Pixels) -> None:
        if elapsed := observation.time - self.observation.time:
            self._velocity = (observation.transform - self.observation.transform)[:2, 2] / elapsed
        self.observation, self.transform, self.last_seen = (
            observation,
            observation.transform,
            observation.time,
        )
        self._patch = patch.cut(pixels, observation.transform)
        if observation.time - self._remembered[-1].time >= REMEMBER_EVERY:
            self._remembered.append(observation)

    def expected(self, time: float) -> Transform:
        """Where the face would be, had it kept its pace."""
        x, y = self._velocity * (time - self.last_seen)
        return affine(x, y, 1, 1) @ self.transform

    def followed(self, time: float, pixels: Pixels) -> Transform | None:
        """Where the face is now, if it has hardly changed since the last observation."""
        if time - self.observation.time > LONGEST_FOLLOWED:
            return None
        return patch.find(self._patch, pixels, self.expected(time))

    def can_reach(self, observation: Observation) -> bool:
        """Whether the face could have moved there since it was last seen."""
        elapsed = abs(observation.time - self.last_seen)
        growth = abs(np.log(width_of(observation.transform) / width_of(self.transform)))
        return (
            separation(self.transform, observation.transform) < 1 + FASTEST * elapsed
            and growth < 0.5 + elapsed
        )

    def absorb(self, earlier: "Track") -> None:
        """Take over the visit of a track that showed the same person."""
        self.first_seen = min(self.first_seen, earlier.first_seen)
        self.pooled.score = max(self.pooled.score, earlier.pooled.score)
        for other in earlier.company - {earlier}:
            self.company.add(other)
            other.company.add(self)
