"""Whether `watch` names the right people, how soon, and as one visit.

python -m benchmarks.video_visits
"""

import os
from collections.abc import Iterator
from itertools import islice

import numpy as np

import facelda
from benchmarks.face_sets import DATA
from benchmarks.tables import print_markdown
from facelda.video.frames import open_video

CLIPS = {"A": ("again", "brother", "help"), "B": ("bird", "milk", "please"), "C": ("book", "learn")}
STRANGERS = "eat.mkv", "night.mkv", "walking.gif", "head-pose.gif"
HEADER = "Enrolled from", "Clips right, as one visit", "Strangers named", "Slowest name, s"


def enrolled(turn: int = 0, **settings: str) -> facelda.Recognizer:
    """A, B and C, each from every 15th frame of one clip."""
    pairs = [
        (pixels, name)
        for name, clips in CLIPS.items()
        for _, pixels in islice(open_video(_path(clips[turn % len(clips)])).frames, 0, None, 15)
    ]
    return facelda.Recognizer.train(*zip(*pairs, strict=True), **settings)


def judged(recognizer: facelda.Recognizer, turn: int = 0) -> tuple[list[float], int]:
    """Each other clip's seconds to its name, infinite unless all is right; and strangers named."""
    delays = []
    for name, clips in CLIPS.items():
        for clip in set(clips) - {clips[turn % len(clips)]}:
            events = []
            facelda.watch(recognizer, _path(clip), on_event=events.append).run()
            told = [(each.event, each.name) for each in events]
            is_right = told == [("arrived", name), ("left", name)]
            delays.append(events[0].time if is_right else np.inf)
    visits = [v for clip in STRANGERS for v in facelda.watch(recognizer, _path(clip)).run()]
    return delays, sum(visit.name is not None for visit in visits)


def rows() -> Iterator[list[str]]:
    for turn, which in enumerate(("first", "second", "third")):
        delays, named = judged(enrolled(turn), turn)
        right = f"{np.isfinite(delays).sum()} of {len(delays)}"
        yield [f"the {which} clip", right, str(named), f"{max(delays):.2f}"]


def _path(clip: str) -> str:
    return str(DATA / "video" / (clip if "." in clip else f"{clip}.mkv"))


if __name__ == "__main__":
    os.environ["FACELDA_MODELS"] = str(DATA / "models")
    print_markdown(HEADER, rows())
