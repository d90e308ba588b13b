"""Face crops as files: how one is cut and named, and where each lies now."""

import re
from dataclasses import dataclass
from pathlib import Path

from facelda.faces.face import HEAD, Face
from facelda.faces.geometry import sample
from facelda.io.files import safe_stem
from facelda.io.images.jpeg import jpeg
from facelda.io.sources.grouped import group_of
from facelda.io.sources.listing import walk
from facelda.io.sources.litter import GROUP_STATE
from facelda.recognition.grouping.ledger import Entry
from facelda.recognition.photos import JPEG_QUALITY

SIDE = 208  # pixels; more than a thumbnail's, so that training takes a crop for a photo
WAITING = f"{GROUP_STATE}/waiting"  # for crops that are yet to be grouped

_ID = re.compile(r".*-([0-9a-f]{12})(?![0-9a-f])", re.DOTALL)


def encoded(face: Face) -> bytes:
    """The levelled head as a JPEG, on black beyond the photo's edge as the network sees it."""
    pixels = sample(face.chip, face.transform @ HEAD, SIDE, black_border=True)
    return jpeg(pixels, JPEG_QUALITY)


def file_name(photo: Path, face_id: str) -> str:
    return f"{safe_stem(photo)}-{face_id}.jpg"


@dataclass(eq=False, slots=True)
class Crop:
    """A face and its file. `folder` is a path from the top, and None if the file was deleted."""

    face: Entry
    folder: str | None = None
    name: str = ""

    @property
    def group(self) -> str | None:
        return None if self.folder is None else group_of(self.folder)

    @property
    def is_moved(self) -> bool:
        """Whether the user has moved or deleted it."""
        return self.folder not in (self.face.placed, self.face.target)

    @property
    def is_pending(self) -> bool:
        """Whether it is new, or a run was stopped while moving it."""
        return self.folder == WAITING or (
            self.face.placed != self.face.target and not self.is_moved
        )

    @property
    def path(self) -> str | None:
        """From the top."""
        return self.folder and f"{self.folder}/{self.name}".removeprefix("./")


def located(root: Path, faces: list[Entry]) -> list[Crop]:
    """Of a crop that the user has copied, the copy counts."""
    crops = {face.id: Crop(face) for face in faces}
    for folder, files in (walk(root / WAITING).folders | walk(root).folders).items():
        place = folder.relative_to(root).as_posix()
        for file in files:
            crop = (match := _ID.match(file.name)) and crops.get(match[1])
            if crop and (crop.folder is None or not crop.is_moved):
                crop.folder, crop.name = place, file.name
    return list(crops.values())
