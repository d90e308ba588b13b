"""What every source of frames gives."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import TypeAlias

from facelda.faces.geometry import Pixels

Frames: TypeAlias = Generator[tuple[float, Pixels | None], None, None]

USUAL_FPS = 30.0


@dataclass(frozen=True)
class Video:
    """
    Attributes:
        name: safe to show; it holds no password.
        frames: (time, upright RGB pixels), with None for pixels when a live source is lost.
            Closing it frees the source.
        duration: the seconds that a file claims to last, or 0.
        is_live: times are Unix times, not seconds from the start.
        interrupt: ends `frames` if it is waiting for a live source.
    """

    name: str
    frames: Frames
    fps: float = USUAL_FPS
    duration: float = 0.0
    is_live: bool = False
    interrupt: Callable[[], None] = lambda: None
