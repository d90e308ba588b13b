"""A trained model. It never changes: enrolling makes a new one, so readers need no lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from facelda.faces.faces import Face
from facelda.faces.framing import Framing
from facelda.recognition.calibration import prior_for
from facelda.recognition.matcher import Matcher
from facelda.recognition.photos import Photo, described, labels_of
from facelda.recognition.reframing import SEARCH_LUCK, reframed
from facelda.recognition.review import Review, review
from facelda.recognition.settings import Settings
from facelda.recognition.trials import number_shots, run_trials
from facelda.subspace.arrays import Floats

TINY_FACE_LUCK = 1.0


@dataclass(frozen=True, eq=False)
class Gallery:
    """`photos` are sorted by name and id. An empty gallery has no matcher."""

    settings: Settings
    photos: Sequence[Photo]
    framing: Framing
    matcher: Matcher | None
    review: Review

    @classmethod
    def fit(cls, photos: Iterable[Photo], settings: Settings) -> "Gallery":
        """The result depends on the photos alone, not on their order or on any earlier model."""
        descriptor, prior = settings.descriptor, prior_for(settings.features)
        ordered = sorted(photos, key=lambda photo: photo.key)
        framing = Framing.of([photo.face for photo in ordered], settings.detector)
        if not ordered:
            return cls(settings, [], framing, None, Review.of_nobody(prior))
        ordered = described(ordered, descriptor, framing)
        labels = labels_of(ordered)
        descriptors = np.array([photo.descriptors for photo in ordered], np.float32)
        fit = partial(Matcher.fit, method=settings.method, descriptor=descriptor)
        shots = number_shots(descriptors[:, 0], labels, prior.burst_cosine)
        trials = run_trials(descriptors, labels, shots, fit)
        findings = review(ordered, labels, shots, trials, prior)
        return cls(settings, ordered, framing, fit(descriptors, labels), findings)

    @cached_property
    def people(self) -> list[str]:
        return list(dict.fromkeys(photo.name for photo in self.photos))

    @cached_property
    def keys(self) -> frozenset[tuple[str, str]]:
        return frozenset(photo.key for photo in self.photos)

    def describe(self, faces: Sequence[Face]) -> Floats:
        """Rows (n, d) for faces to identify."""
        descriptor = self.settings.descriptor
        regions = [descriptor.region(face, self.framing) for face in faces]
        for index, face in enumerate(faces):
            if self.matcher and self._is_reframed(face):
                regions[index] = reframed(face, regions[index], descriptor, self.matcher.space)
        return descriptor.describe(faces, regions)

    def compare(self, rows: Floats, faces: Sequence[Face]) -> tuple[Floats, Floats]:
        """How close each of `people` is to each face, and the score for them. Both (n, C).

        `rows` are what `describe` gave for the faces.
        """
        if self.matcher is None:
            return np.empty((len(rows), 0)), np.empty((len(rows), 0))
        closeness, evidence = self.matcher.compare(rows)
        discounts = np.reshape([self.discount(face) for face in faces], (-1, 1))
        return closeness, self.review.identify.score(evidence) - discounts

    def discount(self, face: Face) -> float:
        """What to take from this face's scores, for luck that the calibration has not seen."""
        is_tiny = self.framing.width(face) < self.settings.descriptor.least_width
        return SEARCH_LUCK * self._is_reframed(face) + TINY_FACE_LUCK * is_tiny

    def _is_reframed(self, face: Face) -> bool:
        return self.settings.descriptor.window is None and self.framing.is_approximate(face)
