"""Visits, and the events that tell of them as they happen."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["arrived", "named", "left"]


@dataclass(frozen=True)
class Visit:
    """One person's stay in view.

    Attributes:
        name: the person, or None for a stranger.
        first_seen, last_seen: seconds into the video; for a live source, Unix times.
        score: the best that the pooled frames reached, on the scale of `Match.score`.
        id: as in its events. It is random, so that no two runs share one.
        snapshot: the path of its best face, where snapshots are saved.
    """

    name: str | None
    first_seen: float
    last_seen: float
    score: float
    id: str = field(default="", compare=False)
    snapshot: str | None = field(default=None, compare=False)

    @property
    def status(self) -> str:
        """Kept apart from the name, so that no name can pass for it."""
        return "stranger" if self.name is None else "known"

    def times(self, is_live: bool) -> list[str]:
        """First and last sight, as local times with their offset or as seconds."""
        return [
            datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")
            if is_live
            else f"{time:.2f}"
            for time in (self.first_seen, self.last_seen)
        ]


@dataclass(frozen=True)
class Event:
    """Each visit has one `arrived` and one `left`; and one `named`, if it arrived with no name.

    Attributes:
        visit: the visit's id.
        time: that of the frame which settled it.
        name, score, first_seen, last_seen, snapshot: the visit's, so far.
    """

    event: Kind
    visit: str
    name: str | None
    score: float
    time: float
    first_seen: float
    last_seen: float
    snapshot: str | None = None

    def to_visit(self) -> Visit:
        times = self.first_seen, self.last_seen
        return Visit(self.name, *times, self.score, self.visit, self.snapshot)

    def to_json(self) -> dict[str, object]:
        """The form that the command prints, and that MQTT carries."""
        return {k: round(v, 3) if isinstance(v, float) else v for k, v in asdict(self).items()}
