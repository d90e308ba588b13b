"""Pool what the frames of one face say about who it is.

Consecutive frames are strongly correlated, so their scores are not summed. The pooled score is the
median of the last second. Each further second without a name is another chance of a false accept,
so the score is penalised for it, as in Bonferroni's correction.
"""

from collections import deque

import numpy as np

from facelda.recognition import pipeline
from facelda.recognition.matches import Match, is_accepted
from facelda.recognition.model import Model
from facelda.subspace.arrays import Floats
from facelda.video.observer import Observation

WINDOW = 1.0  # seconds
LEAST_OBSERVATIONS, LEAST_SPAN = 3, 0.2  # before anyone is named
MOST_OBSERVATIONS = 60
KEEPING_SHARE = 0.25  # of the threshold: a name once earned is kept on this much


class PooledScore:
    """
    Attributes:
        name: once earned, it stays. When it no longer `holds`, the face needs a new track.
        score: the best pooled score so far, less its penalty.
        unnamed_seconds: how long the face has been in view without a name.
        last_supported: the time of the last observation that agreed with the name.
    """

    def __init__(self) -> None:
        self.name: str | None = None
        self.score = -np.inf
        self.unnamed_seconds = 0.0
        self.last_supported = -np.inf
        self.holds = True
        self._observations: deque[Observation] = deque(maxlen=MOST_OBSERVATIONS)
        self._answers: dict[Observation, tuple[Floats, Floats]] = {}
        self._matcher: object = None

    def add(self, observation: Observation, model: Model, threshold: float) -> None:
        if self._observations and self.name is None:
            self.unnamed_seconds += min(observation.time - self._observations[-1].time, WINDOW)
        self._observations.append(observation)
        while (
            len(self._observations) > LEAST_OBSERVATIONS
            and observation.time - self._observations[0].time > WINDOW
        ):
            self._observations.popleft()
        closeness, scores = self._compared(model)
        pooled = np.median(scores, axis=0)
        penalty = 0 if self.name else np.log10(max(1, self.unnamed_seconds / WINDOW))
        match = Match.decide(
            model.people,
            np.median(closeness, axis=0),
            pooled - penalty,
            observation.box,
            threshold,
            1,
        )
        span = observation.time - self._observations[0].time
        is_steady = len(self._observations) >= LEAST_OBSERVATIONS and span >= LEAST_SPAN
        if self.name is None and is_steady:
            self.name, self.score = match.name, max(self.score, match.score)
        if self.name is None:
            return
        if self.name not in model.people or match.name not in (None, self.name):
            self.holds = False
            return
        person, floor = model.people.index(self.name), KEEPING_SHARE * threshold
        self.holds = is_accepted(pooled[person], floor)
        self.score = max(self.score, float(pooled[person]))
        if is_accepted(scores[-1, person], floor) or np.isinf(self.last_supported):
            self.last_supported = observation.time

    def interrupt(self) -> None:
        """Call when the face was lost. Otherwise four glimpses in two seconds earn a name."""
        if self.name is None:
            self._observations.clear()

    def _compared(self, model: Model) -> tuple[Floats, Floats]:
        """Closeness and scores (observations, people), each computed once for each model."""
        known = self._answers if model.matcher is self._matcher else {}
        answers = {
            observation: known.get(observation) or pipeline.compare(model, [observation.probe])
            for observation in self._observations
        }
        self._matcher, self._answers = model.matcher, answers
        closeness, scores = zip(*answers.values(), strict=True)
        return np.concatenate(closeness), np.concatenate(scores)
