"""The public face sets, and the people in each on whom settings and priors may be chosen."""

import os
from collections import defaultdict
from pathlib import Path

from facelda.io.sources.source import list_source

DATA = Path(os.environ.get("FACELDA_TEST_DATA", Path(__file__).parents[2] / "shared"))

Album = dict[str, list[Path]]


def album(name: str) -> Album:
    """Each person's photos, in order of name."""
    photos = defaultdict(list)
    for photo in list_source(DATA / "faces" / name).photos:
        photos[photo.name].append(photo.path)
    return {person: sorted(photos[person]) for person in sorted(photos)}


def lfw_32() -> tuple[Album, Album]:
    """The 32 people with five photos or more, twelve at most of each; and everyone else."""
    lfw = album("lfw")
    enrolled = {person: paths[:12] for person, paths in lfw.items() if len(paths) >= 5}
    return enrolled, {person: paths for person, paths in lfw.items() if person not in enrolled}


def development_part(name: str) -> Album:
    """Every other person; of LFW, the people with two to four photos and what LFW-32 leaves."""
    if name != "lfw":
        return dict(list(album(name).items())[::2])
    parts = {p: paths[12:24] if len(paths) >= 5 else paths for p, paths in album(name).items()}
    return {person: paths for person, paths in parts.items() if len(paths) >= 2}
