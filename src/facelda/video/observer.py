"""Find the faces in a frame: cheaply where they are expected, and everywhere now and then."""

from dataclasses import dataclass

from facelda.faces.crops import is_thumbnail
from facelda.faces.detector import Detection, is_clear
from facelda.faces.geometry import Box, Transform, box_region
from facelda.io.images.read import Picture
from facelda.recognition import pipeline
from facelda.recognition.model import Model
from facelda.recognition.probes import Probe
from facelda.video.scanner import Scanner


@dataclass(frozen=True, eq=False)
class Observation:
    """One face in one frame. `transform` lays the face plane over the frame's pixels."""

    time: float
    transform: Transform
    box: Box
    probe: Probe
    confidence: float = 1.0


def observe(
    model: Model,
    picture: Picture,
    time: float,
    guesses: list[Transform],
    known: list[Transform],
    scanner: Scanner,
) -> list[Observation]:
    """The faces at `guesses`, and any new ones if a scan is due; none at the `known` places."""
    if _is_crop(model, picture):
        faces = [] if known else pipeline.faces_in(model, picture)
        return [Observation(time, box_region(*f.box), f.box, Probe.of(f)) for f in faces]
    finder, taken, found = model.settings.finder, list(known), []

    def add(detection: Detection | None) -> None:
        if detection and is_clear(detection.transform, taken):
            transform, face = detection.transform, finder.face_at(picture, detection)
            taken.append(transform)
            found.append(
                Observation(time, transform, face.box, Probe.of(face), detection.confidence)
            )

    for guess in guesses:
        if is_clear(guess, taken):
            add(finder.detector.near(picture.pixels, guess))
    for detection in scanner.scan(finder.detector, picture, time, taken):
        add(detection)
    return found


def _is_crop(model: Model, picture: Picture) -> bool:
    sizes = [each.size for each in model.matcher.crops] if model.matcher else []
    if model.settings.detector == "none":
        return picture.size in sizes or is_thumbnail(picture.size)
    return picture.size in sizes and is_thumbnail(picture.size)
