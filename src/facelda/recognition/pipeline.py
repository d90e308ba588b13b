"""The one way from an image to scores: read, find the faces, describe them, compare.

`identify`, `verify`, `watch`, `evaluate` and the server all go through these functions.
"""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from facelda.descriptors.features import Features
from facelda.errors import ImageError
from facelda.faces.crops import are_alike
from facelda.faces.face import Face
from facelda.faces.finder import Boxes, checked_boxes, part_of
from facelda.io.images.read import ImageLike, NamedBytes, Picture, read_image
from facelda.io.names import printable
from facelda.parallel import single_threaded_blas
from facelda.recognition.calibration import pair_scores, threshold_for
from facelda.recognition.channel import Comparison
from facelda.recognition.matches import Match
from facelda.recognition.model import Model
from facelda.recognition.probes import Probe, as_enrolled, rows_of
from facelda.recognition.samples import Samples
from facelda.subspace.arrays import Floats
from facelda.subspace.checks import check_count

# Larger photos are reduced towards these as they are read; the second is for a chosen face size.
READ_SIDE, FINE_READ_SIDE = 1600, 4096


def read(image: ImageLike, smallest_face: float | None = None) -> Picture:
    return read_image(image, color=None, max_side=FINE_READ_SIDE if smallest_face else READ_SIDE)


def origin_of(image: ImageLike, number: int) -> str:
    """What to call an image in a message: its path, or else its place in a list."""
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    return image.name if isinstance(image, NamedBytes) else f"image {number}"


def read_numbered(image: ImageLike, number: int) -> Picture:
    """As `read`, with errors that call the image by its origin."""
    try:
        return read(image)
    except ImageError as error:
        origin = printable(origin_of(image, number))
        raise ImageError(f"Cannot read {origin}: {error.reason}.", error.reason) from error


def faces_in(model: Model, picture: Picture, smallest_face: float | None = None) -> list[Face]:
    """The faces to identify, largest first."""
    if model.matcher and model.matcher.needs_no_detection(picture.size):
        return [face for face in [Face.whole(picture, None)] if not face.is_blank]
    return searched_faces(model, picture, smallest_face)


def searched_faces(
    model: Model, picture: Picture, smallest_face: float | None = None
) -> list[Face]:
    """The same, with every picture given to the detector."""
    faces = model.settings.finder.faces(picture, smallest_face)
    return [face for face in faces if face.is_detected or _may_be_crop(model, face)]


def _may_be_crop(model: Model, face: Face) -> bool:
    assert face.crop
    is_like_ours = model.matcher is not None and model.matcher.has_crops_like(face.crop)
    return model.settings.detector == "none" or face.crop.is_small_portrait or is_like_ours


def faces_in_boxes(model: Model, picture: Picture, boxes: Boxes) -> list[Face]:
    """One face for each box, in their order."""
    faces = []
    for box in checked_boxes(boxes, picture.size):
        if model.matcher and model.matcher.needs_no_detection(box[2:]):
            faces.append(replace(Face.whole(part_of(picture, box), None), box=box))
        else:
            faces.append(model.settings.finder.face_in_box(picture, box))
    return faces


def compare(model: Model, probes: Sequence[Probe]) -> Comparison:
    """Each face against each of `model.people`. The model must be `ready`."""
    if model.matcher is None:
        return Comparison(*np.empty((2, len(probes), 0)))
    # BLAS's threads help with a large gallery, but then slow the next detection by a fifth.
    is_searched = any(probe.face and probe.face.is_detected for probe in probes)
    with single_threaded_blas() if is_searched else nullcontext():
        return model.matcher.compare(probes)


def matches(model: Model, probes: Sequence[Probe], top: int) -> list[Match]:
    """For probes that have their faces."""
    top = check_count("top", top, 10**9, "the candidates to list")
    threshold = threshold_for(model.false_accept_rate)
    boxes = [probe.face.box for probe in probes if probe.face]
    return [
        Match.decide(model.people, closeness, scores, box, threshold, top)
        for box, closeness, scores in zip(boxes, *compare(model, probes), strict=True)
    ]


def identify(model: Model, faces: Sequence[Face], top: int) -> list[Match]:
    return matches(model, list(map(Probe.of, faces)), top)


def verify(features: Features, some: Sequence[Probe], others: Sequence[Probe]) -> Floats:
    """That two faces are one person (some, others): the mean of each one's score for the other."""
    are_crops = all(are_alike(probe.crop, other.crop) for probe in some for other in others)
    descriptor = features.whole if are_crops and not features.is_network else features.aligned
    both = as_enrolled([*some, *others], descriptor)
    one, two = both[: len(some)], both[len(some) :]
    return (pair_scores(one.rows, two, descriptor) + pair_scores(two.rows, one, descriptor).T) / 2


def verify_in_video(features: Features, some: Sequence[Probe], others: Sequence[Probe]) -> Floats:
    """The same, without the mirror images that double a network's work."""
    if not features.is_network:
        return verify(features, some, others)
    descriptor, numbers = features.aligned, np.arange(len(others))
    rows = rows_of(others, descriptor)
    gallery = Samples(numbers, numbers, rows[:, None], descriptor.probe_levels(rows))
    return pair_scores(rows_of(some, descriptor), gallery, descriptor)
