"""An enrolled photo: all that a model keeps of it, and all that refitting needs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from facelda.descriptors.descriptor import Descriptor
from facelda.descriptors.features import Features
from facelda.errors import ImageError, ModelFileError
from facelda.faces.crops import Crop
from facelda.faces.face import Face
from facelda.faces.geometry import Box, Transform
from facelda.io.images.read import read_image
from facelda.subspace.arrays import Floats

JPEG_QUALITY = 95


class Description(NamedTuple):
    """A face's two views (2, d) in one descriptor, and its impostor level.

    They are as coarse in memory as in the file, so that enrolling into a loaded model gives what
    training afresh would.
    """

    vectors: Floats
    level: np.float32


class SourceFile(NamedTuple):
    """A photo's file when training read it: `path` is from `source`, which called it `name`."""

    source: str
    path: str
    name: str
    size: int
    modified_ns: int


@dataclass(frozen=True, eq=False)
class Photo:
    """
    Attributes:
        name: the person.
        id: twelve hexadecimal digits, the same for the same face in the same picture.
        origin: the path it was read from, or its place in a list of images.
        chip: the face's pixels, as a JPEG or, for a crop, a PNG. The rest of the Face follows.
        aligned: None only in a model that is still to be migrated.
        whole: for a crop.
        file: for a photo that came from a SOURCE.
    """

    name: str
    id: str
    origin: str
    chip: bytes
    transform: Transform
    box: Box
    is_detected: bool
    crop: Crop | None
    aligned: Description | None = None
    whole: Description | None = None
    file: SourceFile | None = None

    @classmethod
    def of(cls, name: str, origin: str, face: Face) -> "Photo":
        """A photo yet to be described."""
        digest = hashlib.sha256(face.chip.tobytes()).hexdigest()[:12]
        pixels = face.chip if face.chip.ndim == 2 else cv2.cvtColor(face.chip, cv2.COLOR_RGB2BGR)
        quality = () if face.crop else (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY)
        chip = cv2.imencode(".png" if face.crop else ".jpg", pixels, quality)[1].tobytes()
        return cls(
            name, digest, origin, chip, face.transform, face.box, face.is_detected, face.crop
        )

    @property
    def key(self) -> tuple[str, str]:
        return self.name, self.id

    @property
    def face(self) -> Face:
        try:
            chip = read_image(self.chip, color=None).pixels
        except ImageError:
            raise ModelFileError(f"Photo {self.id} is damaged. Remove it from the model.") from None
        return Face(chip, self.transform, self.box, self.is_detected, self.crop)


def described(photos: Sequence[Photo], faces: Sequence[Face], features: Features) -> list[Photo]:
    """The photos with these descriptions of their faces."""
    aligned = _descriptions(faces, features.aligned)
    whole = iter(_descriptions([face for face in faces if face.crop], features.whole))
    return [
        replace(photo, aligned=description, whole=next(whole) if photo.crop else None)
        for photo, description in zip(photos, aligned, strict=True)
    ]


def _descriptions(faces: Sequence[Face], descriptor: Descriptor) -> list[Description]:
    if not faces:
        return []
    vectors = np.stack([descriptor.describe(faces), descriptor.describe_varied(faces)], axis=1)
    levels = descriptor.impostor_levels(faces, vectors).astype(np.float32)
    return list(map(Description, vectors.astype(np.float16), levels))
