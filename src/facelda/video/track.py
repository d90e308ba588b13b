"""An unbroken run of observations of one face."""

import secrets
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from facelda.faces.geometry import Pixels, Transform, affine, width_of
from facelda.recognition import pipeline
from facelda.recognition.model import Model
from facelda.recognition.probes import rows_of
from facelda.subspace.arrays import Floats
from facelda.video import template
from facelda.video.observer import Observation
from facelda.video.pooling import PooledScore

# Older observations help to rejoin a stranger's tracks: with Haar, in 2 of 12 scenes with a gap.
REMEMBER_EVERY, MOST_REMEMBERED = 0.4, 8  # seconds; observations


def pair_scores(model: Model, some: Sequence[Observation], others: Sequence[Observation]) -> Floats:
    """The score that each pair is one person, on `verify`'s scale: (some, others)."""
    probes = ([each.probe for each in own] for own in (some, others))
    return pipeline.verify_in_video(model.settings.features, *probes)


def quality(model: Model, observation: Observation) -> tuple[float, float]:
    """Higher for a face that strangers are less apt to match; then for a clear and large one."""
    descriptor = model.settings.features.aligned
    (level,) = descriptor.probe_levels(rows_of([observation.probe], descriptor))
    return -float(level), observation.confidence**4 * width_of(observation.transform)


class Track:
    """
    Attributes:
        observation: the latest. `transform` and `last_seen` run ahead while the face is followed.
        concurrent: the tracks that have been in view beside it, and so are other people.
        is_closed: it takes no more observations.
        visit: the id of its visit, and `reported` what its events have said so far.
        best: the observation of the highest `quality`.
    """

    def __init__(self, observation: Observation) -> None:
        self.pooled = PooledScore()
        self.first = self.best = self.observation = observation
        self.visit = secrets.token_hex(6)
        self.reported: Literal["nothing", "stranger", "name"] = "nothing"
        self.first_seen = self.last_seen = observation.time
        self.transform = observation.transform
        self.concurrent: set[Track] = set()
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
        self.observation = observation
        self.transform, self.last_seen = observation.transform, observation.time
        self._template = template.cut(pixels, observation.transform)
        if observation.time - self._remembered[-1].time >= REMEMBER_EVERY:
            self._remembered.append(observation)

    def predicted(self, time: float) -> Transform:
        """At constant velocity. That keeps a runner in 15 of 15 frames, and not in 11."""
        x, y = self._velocity * (time - self.last_seen)
        return affine(x, y, 1, 1) @ self.transform

    def followed(self, time: float, pixels: Pixels) -> Transform | None:
        """Where the face is now, if it has hardly changed since the last observation."""
        return template.find(self._template, pixels, self.predicted(time))

    def merge(self, earlier: "Track", model: Model) -> None:
        """Take over the visit of a track that showed the same person."""
        if self.reported == "nothing":
            self.visit, self.reported = earlier.visit, earlier.reported
        self.first_seen = min(self.first_seen, earlier.first_seen)
        self.pooled.score = max(self.pooled.score, earlier.pooled.score)
        self.best = max(self.best, earlier.best, key=partial(quality, model))
        for other in earlier.concurrent - {earlier}:
            self.concurrent.add(other)
            other.concurrent.add(self)
