"""An enrolled photo: all that a model keeps of it, and all that refitting needs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from facelda.descriptors.describe import Descriptor
from facelda.faces.faces import Face
from facelda.faces.framing import Framing
from facelda.faces.geometry import Placement
from facelda.parallel import map_shares
from facelda.subspace.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Photo:
    """
    Attributes:
        name: the person.
        id: twelve hexadecimal digits, the same for the same face in the same picture.
        origin: the path it was read from, or its place in a list of images.
        face: the chip.
        region: the part of the chip that `descriptors` describe.
        descriptors: (variants, d). They are float16 in memory as in the file, so that enrolling
            into a loaded model gives what training afresh would.
    """

    name: str
    id: str
    origin: str
    face: Face
    region: Placement
    descriptors: Floats

    @classmethod
    def of(cls, name: str, origin: str, face: Face) -> "Photo":
        """A photo yet to be described."""
        digest = hashlib.sha256(face.chip.tobytes()).hexdigest()[:12]
        return cls(name, digest, origin, face, np.zeros((3, 3)), np.empty((0, 0), np.float16))

    @cached_property
    def key(self) -> tuple[str, str]:
        return self.name, self.id


def labels_of(photos: Sequence[Photo]) -> Integers:
    """Number the people from 0, in the order in which they first appear."""
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(photo.name, len(numbers)) for photo in photos], int)


def described(photos: Sequence[Photo], descriptor: Descriptor, framing: Framing) -> list[Photo]:
    """The photos with descriptors for this framing. Those that have them are left alone."""

    def describe(share: Sequence[tuple[Photo, Placement]]) -> list[Photo]:
        faces = [photo.face for photo, _ in share]
        variants = [
            descriptor.describe(faces, [region @ change for _, region in share])
            for change in descriptor.variants
        ]
        return [
            replace(photo, region=region, descriptors=rows)
            for (photo, region), rows in zip(share, np.stack(variants, 1, dtype="f2"), strict=True)
        ]

    wanted = [(photo, descriptor.region(photo.face, framing)) for photo in photos]
    stale = [(photo, region) for photo, region in wanted if (photo.region != region).any()]
    fresh = dict(zip((photo for photo, _ in stale), map_shares(describe, stale), strict=True))
    return [fresh.get(photo, photo) for photo in photos]
