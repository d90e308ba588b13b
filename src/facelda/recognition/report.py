"""What a model can tell its owner about itself."""

from dataclasses import dataclass

from facelda.recognition.calibration import threshold_for
from facelda.recognition.gallery import Gallery
from facelda.recognition.review import Doubt

GOOD_ACCURACY, GOOD_NAMING = 0.95, 0.8
ENOUGH_SHOTS = 5


@dataclass(frozen=True)
class PhotoEntry:
    id: str
    origin: str


@dataclass(frozen=True)
class Report:
    """
    Attributes:
        people: each name with its photos.
        held_out: how many photos were tried on a model fitted without them or their near-copies.
        accuracy: the share of those whose nearest person was right; None without two people to
            confuse and a photo to spare.
        named_rightly: the share that also reached the threshold; None without a photo to spare.
        doubts: probably mislabelled photos.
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
    def of(cls, gallery: Gallery, false_accept_rate: float) -> "Report":
        review, threshold = gallery.review, threshold_for(false_accept_rate)
        people: dict[str, list[PhotoEntry]] = {name: [] for name in gallery.people}
        for photo in sorted(gallery.photos, key=lambda photo: photo.origin):
            people[photo.name].append(PhotoEntry(photo.id, photo.origin))
        return cls(
            **vars(gallery.settings),
            false_accept_rate=false_accept_rate,
            threshold=threshold,
            people=people,
            held_out=review.held_out,
            accuracy=review.accuracy if len(people) > 1 else None,
            named_rightly=review.named_rightly(threshold),
            doubts=review.doubts,
            lookalikes=review.lookalikes,
            advice=_advice(gallery, threshold),
        )


def _advice(gallery: Gallery, threshold: float) -> list[str]:
    review, settings = gallery.review, gallery.settings
    accuracy, named = review.accuracy, review.named_rightly(threshold)
    is_measured = accuracy is not None and named is not None
    if not gallery.photos or ((accuracy or 0) >= GOOD_ACCURACY and (named or 0) >= GOOD_NAMING):
        return []
    advice = []
    if 2 * review.shots <= len(gallery.photos):
        advice.append("Many photos are near-copies. Vary the pose, the light and the day.")
    if review.shots < ENOUGH_SHOTS * len(gallery.people):
        advice.append(f"Add photos: {ENOUGH_SHOTS} or more varied ones of each person.")
    if not is_measured:
        return advice
    if review.doubts or review.lookalikes:
        advice.append("Remove mislabelled photos, and merge names that are one person.")
    if settings.features != "deep":
        advice.append("For everyday photos, `--features deep` makes far fewer errors.")
    if settings.detector == "haar" and not gallery.framing.follows_crops:
        advice.append("`facelda download yunet`, then training again, finds and levels more faces.")
    return advice or ["Use photos in which faces are large, sharp and turned to the camera."]
