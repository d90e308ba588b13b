"""`facelda.group`: the people in a collection of photos, with nothing written."""

import os
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facelda.errors import ImageError, Skipped
from facelda.io.images.read import ImageLike
from facelda.recognition.arguments import checked_smallest, listed_images
from facelda.recognition.grouping.clustering import cluster
from facelda.recognition.grouping.reading import read_batches
from facelda.recognition.matches import FoundFace
from facelda.recognition.pipeline import origin_of
from facelda.subspace.checks import check_count


@dataclass(frozen=True, eq=False)
class GroupedFace(FoundFace):
    """A face, with its image's place among the images, from 0, and its path if it has one."""

    index: int
    path: Path | None


def group(
    images: ImageLike | Iterable[ImageLike],
    *,
    min_size: int = 2,
    smallest_face: float | None = None,
    on_skip: Callable[[Skipped], object] | None = None,
) -> list[list[GroupedFace]]:
    """The faces in these images or folders, as a list for each person, the longest first.

    With `min_size=1`, a face that joins no group is a group of its own. An unreadable image is
    passed to `on_skip`, or else is warned of. Raises MissingDependencyError without the weights.
    """
    min_size = check_count("min_size", min_size, 10**9, "the faces in a group")
    smallest = checked_smallest(smallest_face)
    batches = read_batches(listed_images(images), lambda face, row: (face.box, row), smallest)
    faces, rows = [], []
    for index, (image, found) in enumerate(each for batch in batches for each in batch):
        if not isinstance(found, ImageError):
            path = Path(image) if isinstance(image, str | os.PathLike) else None
            faces += [GroupedFace(box, v / np.linalg.norm(v), index, path) for box, v in found]
            rows += [row for _, row in found]
        elif on_skip:
            on_skip(Skipped(origin_of(image, index + 1), found.reason))
        else:
            warnings.warn(str(found), stacklevel=2)
    groups = cluster(rows, [face.index for face in faces])
    return [[faces[n] for n in members] for members in groups if len(members) >= min_size]
