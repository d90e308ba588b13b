"""Face sets as the papers use them: grey pixels from 0 to 255, of one size."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Self

import numpy as np
from PIL import Image

from facelda.errors import ImageError, SourceError
from facelda.experiments.splits import Splitter
from facelda.faces.geometry import Pixels
from facelda.io.images.read import read_image
from facelda.io.sources.source import list_source
from facelda.io.weights import orl_folder
from facelda.subspace.arrays import Integers

Folder = str | PathLike[str]
LARGEST_SIDE = 640
NO_ORL = "Run `facelda download orl`, or give their folder with --orl."


@dataclass(frozen=True, eq=False)
class FaceSet:
    """The pictures of a SOURCE in its order. `notices` name the files that were skipped."""

    source: str
    pictures: list[Pixels]
    names: list[str]
    notices: list[str]

    @classmethod
    def read(cls, source: Folder, least_photos: int) -> Self:
        """Raises SourceError unless two people have `least_photos`."""
        listed = list_source(source)
        pictures, names = [], []
        notices = [each.notice for each in listed.skipped]
        for photo in listed.photos:
            try:
                pictures.append(read_image(photo.path, max_side=LARGEST_SIDE).pixels)
                names.append(photo.name)
            except ImageError as error:
                notices.append(str(error))
        counts = Counter(names).values()
        if (enough := sum(count >= least_photos for count in counts)) < 2:
            raise SourceError(
                f"The paper's protocol needs at least 2 people with {least_photos} photos each, "
                f"and {source} has {enough}. `facelda evaluate` takes smaller sets."
            )
        if short := len(counts) - enough:
            notices.append(
                f"In {source}, {short} of {len(counts)} people have under {least_photos} photos, "
                "and are left out wherever they have none to test."
            )
        return cls(fspath(source), pictures, names, notices)

    @property
    def labels(self) -> Integers:
        return np.unique(self.names, return_inverse=True)[1]

    @property
    def splitter(self) -> Splitter:
        """As in the papers, identical photos may fall on both sides."""
        return Splitter(self.names)

    @property
    def usual_shape(self) -> tuple[int, int]:
        return Counter(picture.shape for picture in self.pictures).most_common(1)[0][0]

    def only(self, chosen: Iterable[int]) -> Self:
        """The pictures at these positions."""
        pairs = [(self.pictures[i], self.names[i]) for i in chosen]
        pictures, names = map(list, zip(*pairs, strict=True))
        return replace(self, pictures=pictures, names=names)

    def without_doubles(self) -> Self:
        """Less anyone whose every picture is also filed under another name, with a notice."""
        albums: dict[str, set[bytes]] = {}
        for name, picture in zip(self.names, self.pictures, strict=True):
            albums.setdefault(name, set()).add(picture.tobytes())
        notices = list(self.notices)
        for name, album in list(albums.items()):
            others = [other for other in albums if other != name and album <= albums[other]]
            if others:
                del albums[name]
                notices.append(
                    f"In {self.source}, {name} is left out: its photos are copies from {others[0]}."
                )
        kept = self.only(i for i, name in enumerate(self.names) if name in albums)
        return replace(kept, notices=notices)

    def scaled(
        self, shape: tuple[int, int], crop: Callable[[Pixels], Pixels] = np.asarray
    ) -> Pixels:
        """(n, height, width)."""
        return np.array([bicubic(crop(picture), shape) for picture in self.pictures])

    def size_notices(self, name: str, people: int, photos: int) -> list[str]:
        """A warning if this cannot be the paper's own set."""
        found = len(set(self.names)), len(self.names)
        if found == (people, photos):
            return []
        return [
            f"{self.source} has {found[0]} people and {found[1]} photos, where the paper's {name} "
            f"has {people} and {photos}, so the figures are not comparable with the paper's."
        ]


def bicubic(picture: Pixels, shape: tuple[int, int]) -> Pixels:
    return np.asarray(Image.fromarray(picture).resize(shape[::-1], Image.Resampling.BICUBIC))


def find_orl(given: Folder | None, *, is_needed: bool) -> Folder | None:
    """The folder given, or else the one that `facelda download orl` made."""
    if given is not None:
        return given
    if orl_folder().is_dir():
        return orl_folder()
    if is_needed:
        raise SourceError(f"The ORL faces are not in {orl_folder()}. {NO_ORL}")
    return None
