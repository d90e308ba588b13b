"""An unbroken run of looks at one face."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from facelda.faces.geometry import Pixels, Placement, placement, separation, width_of
from facelda.recognition.gallery import Gallery
from facelda.subspace.arrays import Floats
from facelda.video import patch
from facelda.video.evidence import Evidence
from facelda.video.finder import Look

REMEMBER_EVERY, MOST_REMEMBERED = 0.4, 8  # seconds; looks
LONGEST_FOLLOWED = 0.5  # seconds by pixels alone
FASTEST = 8  # face widths a second


def likeness(gallery: Gallery, looks: Sequence[Look], others: Sequence[Look]) -> Floats:
    """`verify`'s score for each pair: (looks, others)."""
    if gallery.matcher is None:  # with nobody enrolled, there is no name to pass on
        return np.full((len(looks), len(others)), np.inf)
    rows, other_rows = (np.array([look.row for look in each]) for each in (looks, others))
    return gallery.review.verify.score(gallery.matcher.space.pair_evidence(rows, other_rows))


class Track:
    """
    Attributes:
        look: the latest. `pose` and `last_seen` run ahead of it while the face is followed.
        company: the tracks that have been in view beside it, and so are other people.
        is_closed: it takes no more looks.
    """

    def __init__(self, look: Look) -> None:
        self.evidence = Evidence()
        self.first = self.look = look
        self.first_seen = self.last_seen = look.time
        self.pose = look.pose
        self.company: set[Track] = set()
        self.is_closed = False
        self._velocity = np.zeros(2)
        self._remembered = deque([look], maxlen=MOST_REMEMBERED)

    @property
    def name(self) -> str | None:
        return self.evidence.name

    @property
    def memory(self) -> list[Look]:
        """Looks from its last seconds; the very last may show the face half hidden."""
        return [*self._remembered, self.look]

    def see(self, look: Look, pixels: Pixels) -> None:
        if elapsed := look.time - self.look.time:
            self._velocity = (look.pose - self.look.pose)[:2, 2] / elapsed
        self.look, self.pose, self.last_seen = look, look.pose, look.time
        self._patch = patch.cut(pixels, look.pose)
        if look.time - self._remembered[-1].time >= REMEMBER_EVERY:
            self._remembered.append(look)

    def expected(self, time: float) -> Placement:
        """Where the face would be, had it kept its pace."""
        x, y = self._velocity * (time - self.last_seen)
        return placement(x, y, 1, 1) @ self.pose

    def followed(self, time: float, pixels: Pixels) -> Placement | None:
        """Where the face is now, if it has hardly changed since the last look."""
        if time - self.look.time > LONGEST_FOLLOWED:
            return None
        return patch.find(self._patch, pixels, self.expected(time))

    def can_reach(self, look: Look) -> bool:
        """Whether the face could have moved there since it was last seen."""
        elapsed = abs(look.time - self.last_seen)
        growth = abs(np.log(width_of(look.pose) / width_of(self.pose)))
        return separation(self.pose, look.pose) < 1 + FASTEST * elapsed and growth < 0.5 + elapsed

    def absorb(self, earlier: "Track") -> None:
        """Take over the visit of a track that showed the same person."""
        self.first_seen = min(self.first_seen, earlier.first_seen)
        self.evidence.score = max(self.evidence.score, earlier.evidence.score)
        for other in earlier.company - {earlier}:
            self.company.add(other)
            other.company.add(self)
