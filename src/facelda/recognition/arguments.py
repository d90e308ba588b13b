"""The forms in which callers give photos and names."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PIL import Image

from facelda.errors import ParameterError, Skipped
from facelda.io.images.read import ImageLike
from facelda.io.names import clean_name
from facelda.io.sources.listing import list_photos
from facelda.parallel import LARGEST_SHARE, WORKERS
from facelda.subspace.checks import check_number

Item = TypeVar("Item")

BATCH = 4 * WORKERS * LARGEST_SHARE
BATCH_PIXELS = 50_000_000


@dataclass(frozen=True)
class LabelledImages:
    """`pairs` of name and image can be read once; `people` includes those with no photo."""

    pairs: Iterable[tuple[str, ImageLike]]
    total: int
    people: list[str]
    skipped: list[Skipped]
    description: str


def labelled_images(source: Any, names: Iterable[str] | None) -> LabelledImages:
    """From a SOURCE, or from images and as many names."""
    is_path = isinstance(source, str | os.PathLike)
    if is_path and names is None:
        from facelda.io.sources.source import list_source  # only training needs the CSV reader

        listed = list_source(source)
        pairs = [(photo.name, photo.path) for photo in listed.photos]
        return LabelledImages(pairs, len(pairs), listed.people, listed.skipped, os.fspath(source))
    if is_path or names is None or isinstance(names, str) or not _are_iterable(source, names):
        raise ParameterError(
            "Give a folder or CSV list alone, or a list of images and one of names."
        )
    cleaned = [clean_name(name) for name in names]
    if isinstance(source, Sized):
        _check_counts(len(source), len(cleaned))
    return LabelledImages(_paired(cleaned, source), len(cleaned), cleaned, [], "the images")


def listed_images(images: Any) -> Iterator[ImageLike]:
    """One image or several, with each folder replaced by the photos in it."""
    if isinstance(images, np.ndarray):
        is_one = images.ndim < 3 or (images.ndim == 3 and images.shape[2] <= 4)
        is_one &= images.dtype.kind not in "OU"
    else:
        is_one = isinstance(images, str | bytes | Image.Image) or not _are_iterable(images)
    for image in [images] if is_one else _steady(images):
        if isinstance(image, str | os.PathLike) and os.path.isdir(image):  # noqa: PTH112 (never raises)
            yield from list_photos([Path(image)])
        else:
            yield image


def checked_smallest(smallest_face: object) -> float | None:
    return None if smallest_face is None else check_number("smallest_face", smallest_face, 1)


def batches(items: Iterable[Item], image_of: Callable[[Item], object]) -> Iterator[list[Item]]:
    """Enough items to keep the threads busy, and fewer where they hold decoded images."""
    batch, pixels = [], 0
    for item in items:
        batch.append(item)
        image = image_of(item)
        size = len(image) if isinstance(image, bytes) else getattr(image, "size", 0)
        pixels += math.prod(size) if isinstance(size, tuple) else size
        if len(batch) == BATCH or pixels >= BATCH_PIXELS:
            yield batch
            batch, pixels = [], 0
    if batch:
        yield batch


def _steady(images: Iterable[ImageLike]) -> Iterable[ImageLike]:
    """Images are read in batches, and a generator may meanwhile refill the array it yielded."""
    if not isinstance(images, Iterator):
        return images
    return (image.copy() if isinstance(image, np.ndarray) else image for image in images)


def _are_iterable(*values: object) -> bool:
    return all(isinstance(value, Iterable) for value in values)


def _paired(names: list[str], images: Iterable[ImageLike]) -> Iterator[tuple[str, ImageLike]]:
    count = 0
    for count, image in enumerate(_steady(images), 1):
        if count > len(names):
            break
        yield names[count - 1], image
    _check_counts(count, len(names))


def _check_counts(images: int, names: int) -> None:
    if images != names:
        raise ParameterError(
            f"There are {images} images and {names} names; give one name for each."
        )
