"""What a model can tell its owner about itself."""

from dataclasses import dataclass

from facelda.recognition.calibration import threshold_for
from facelda.recognition.model import Model

GOOD_ACCURACY, GOOD_NAMING = 0.95, 0.8
ENOUGH_SHOTS = 5


@dataclass(frozen=True)
class PhotoEntry:
    id: str
    origin: str


@dataclass(frozen=True)
class Doubt:
    """A photo that may be mislabelled. `resembles` is whom it looks like instead, if anyone."""

    name: str
    photo: str
    origin: str
    reason: str
    resembles: str | None


@dataclass(frozen=True)
class Report:
    """
    Attributes:
        people: each name with its photos.
        held_out: how many photos were tried on a model fitted without them or their near-copies.
        accuracy: the share of those whose nearest person was right; None without two people to
            confuse and a photo to spare.
        named_rightly: the share that also reached the threshold; None without a photo to spare.
        doubts: probably mislabelled photos, the likeliest first.
        lookalikes: pairs of names that look like one person.
        advice: what would help, where the figures are poor.
    """

    method: str
    features: str
    detector: str
    false_accept_rate: float
    threshold: float
    people: dict[str, list[PhotoEntry]]
    held_out: int
    accuracy: float | None
    named_rightly: float | None
    doubts: list[Doubt]
    lookalikes: list[tuple[str, str]]
    advice: list[str]

    @classmethod
    def of(cls, model: Model) -> "Report":
        diagnostics, settings = model.diagnostics, model.settings
        threshold = threshold_for(model.false_accept_rate)
        people: dict[str, list[PhotoEntry]] = {name: [] for name in sorted(model.people)}
        for photo in sorted(model.photos, key=lambda photo: photo.origin):
            people[photo.name].append(PhotoEntry(photo.id, photo.origin))
        pairs = ((model.people[one], model.people[other]) for one, other in diagnostics.lookalikes)
        return cls(
            method=settings.method,
            features=settings.features.name,
            detector=settings.detector,
            false_accept_rate=model.false_accept_rate,
            threshold=threshold,
            people=people,
            held_out=diagnostics.held_out,
            accuracy=diagnostics.accuracy if len(people) > 1 else None,
            named_rightly=diagnostics.named_rightly(threshold),
            doubts=_doubts(model),
            lookalikes=[(min(pair), max(pair)) for pair in pairs],
            advice=_advice(model, threshold),
        )


def _doubts(model: Model) -> list[Doubt]:
    repeats, doubts = dict(model.diagnostics.repeats), []
    for index, person in (dict(model.diagnostics.suspects) | repeats).items():
        photo, resembles = model.photos[index], None if person is None else model.people[person]
        reason = "is unlike this person's other photos"
        if resembles is not None:
            reason = f"{'is also filed under' if index in repeats else 'looks like'} {resembles}"
        doubts.append(Doubt(photo.name, photo.id, photo.origin, reason, resembles))
    return doubts


def _advice(model: Model, threshold: float) -> list[str]:
    diagnostics, features = model.diagnostics, model.settings.features
    accuracy, named = diagnostics.accuracy, diagnostics.named_rightly(threshold)
    if not model.photos or ((accuracy or 0) >= GOOD_ACCURACY and (named or 0) >= GOOD_NAMING):
        return []
    advice = []
    if 2 * diagnostics.shots <= len(model.photos):
        advice.append("Many photos are near-copies. Vary the pose, the light and the day.")
    if diagnostics.shots < ENOUGH_SHOTS * len(model.people):
        advice.append(
            f"Add photos: {ENOUGH_SHOTS} or more varied ones of each person, sharp and evenly lit. "
            "With few or poor photos, an enrolled person is often called a stranger."
        )
    if diagnostics.suspects or diagnostics.repeats or diagnostics.lookalikes:
        advice.append("Remove mislabelled photos, and merge names that are one person.")
    if not features.is_network:
        advice.append(
            "The face network makes far fewer errors: run `facelda download`, and then "
            "`facelda refit MODEL --features deep`."
        )
    return advice or ["Use photos in which faces are large, sharp and turned to the camera."]
