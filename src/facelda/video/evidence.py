"""Pool what the frames of one face say about who it is.

Frames a moment apart are nearly one photo, so their scores are not added up: the median of the
last second stands for them all, and no lucky frame can move it. Each further second in view is
another chance for a stranger, so it raises the bar, much as Bonferroni's correction does.
"""

from collections import deque

import numpy as np

from facelda.recognition.gallery import Gallery
from facelda.recognition.matches import Match, is_accepted
from facelda.subspace.arrays import Floats
from facelda.video.finder import Look

WINDOW = 1.0  # seconds
LEAST_LOOKS, LEAST_SPAN = 3, 0.25  # before anyone is named
MOST_LOOKS = 60
KEEPING_SHARE = 0.25  # of the threshold: a name once earned is kept on this much


class Evidence:
    """
    Attributes:
        name: once earned, it stays. When it no longer `holds`, the face needs new evidence.
        score: the best pooled score so far, less the price of the chances it took.
        exposure: the seconds for which the face has tried for a name.
        supported: when a look last bore the name out.
    """

    def __init__(self) -> None:
        self.name: str | None = None
        self.score = -np.inf
        self.exposure = 0.0
        self.supported = -np.inf
        self.holds = True
        self._looks: deque[Look] = deque(maxlen=MOST_LOOKS)
        self._answers: dict[Look, tuple[Floats, Floats]] = {}
        self._gallery: Gallery | None = None

    def add(self, look: Look, gallery: Gallery, threshold: float) -> None:
        if self._looks and self.name is None:
            self.exposure += min(look.time - self._looks[-1].time, WINDOW)
        self._looks.append(look)
        while len(self._looks) > LEAST_LOOKS and look.time - self._looks[0].time > WINDOW:
            self._looks.popleft()
        closeness, scores = self._compared(gallery)
        pooled = np.median(scores, axis=0)
        price = 0 if self.name else np.log10(max(1, self.exposure / WINDOW))
        match = Match.decide(
            gallery.people, np.median(closeness, axis=0), pooled - price, look.box, threshold, 1
        )
        span = look.time - self._looks[0].time
        if self.name is None and len(self._looks) >= LEAST_LOOKS and span >= LEAST_SPAN:
            self.name, self.score = match.name, max(self.score, match.score)
        if self.name is None:
            return
        if self.name not in gallery.people or match.name not in (None, self.name):
            self.holds = False
            return
        person, floor = gallery.people.index(self.name), KEEPING_SHARE * threshold
        self.holds = is_accepted(pooled[person], floor)
        self.score = max(self.score, float(pooled[person]))
        if is_accepted(scores[-1, person], floor) or np.isinf(self.supported):
            self.supported = look.time

    def interrupt(self) -> None:
        """The face was lost, so that scattered glimpses never pass for a steady view."""
        if self.name is None:
            self._looks.clear()

    def _compared(self, gallery: Gallery) -> tuple[Floats, Floats]:
        """Closeness and scores (looks, people); each look is compared once with each gallery."""
        known = self._answers if gallery is self._gallery else {}
        answers = {
            look: known.get(look) or gallery.compare(look.row[None], [look.face])
            for look in self._looks
        }
        self._gallery, self._answers = gallery, answers
        closeness, scores = zip(*answers.values(), strict=True)
        return np.concatenate(closeness), np.concatenate(scores)
