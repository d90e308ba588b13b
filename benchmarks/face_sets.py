"""The public face sets."""

import os
from collections import defaultdict
from pathlib import Path

from facelda.io.sources.source import list_source

DATA = Path(os.environ.get("FACELDA_TEST_DATA", Path(__file__).parents[2] / "shared"))

Album = dict[str, list[Path]]


def album(name: str) -> Album:
    """Each person's photos, in order of name. "lfw-aj" is LFW's people from A to J."""
    if name == "lfw-aj":
        return album("lfw") | album("lfw-more")
    photos = defaultdict(list)
    for photo in list_source(DATA / "faces" / name).photos:
        photos[photo.name.split("/")[0]].append(photo.path)  # CFP has a folder for each pose
    if name == "india":
        del photos["27"]  # half of its pictures are those of 12
    return {person: sorted(photos[person]) for person in sorted(photos)}


def with_five(name: str, most: int | None = None) -> tuple[Album, Album]:
    """The people with five photos or more, and everyone else."""
    people = album(name)
    enrolled = {person: paths[:most] for person, paths in people.items() if len(paths) >= 5}
    return enrolled, {person: paths for person, paths in people.items() if person not in enrolled}


def lfw_32() -> tuple[Album, Album]:
    return with_five("lfw", 12)
