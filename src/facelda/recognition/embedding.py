"""Faces and their vectors, with no model."""

import os

from facelda.io.images.read import ImageLike
from facelda.recognition import pipeline
from facelda.recognition.arguments import checked_smallest
from facelda.recognition.matches import FoundFace
from facelda.recognition.settings import Settings
from facelda.subspace.neighbours import unit_rows


def find_faces(
    image: ImageLike,
    *,
    features: str | os.PathLike[str] = "auto",
    detector: str = "auto",
    smallest_face: float | None = None,
) -> list[FoundFace]:
    """The faces in a photo, largest first, each with its box and its embedding.

    The options are those of `Recognizer` and its `identify`.
    """
    settings = Settings.chosen(features=features, detector=detector)
    smallest = checked_smallest(smallest_face)
    found = settings.finder.faces(pipeline.read(image, smallest), smallest)
    if not (faces := [face for face in found if face.is_detected or detector == "none"]):
        return []
    rows = unit_rows(settings.features.aligned.describe(faces))
    return [FoundFace(face.box, row) for face, row in zip(faces, rows, strict=True)]
