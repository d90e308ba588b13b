"""A SOURCE, read and described once for all the splits of an experiment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from facelda.errors import Skipped, SourceError
from facelda.io.images.read import ImageLike
from facelda.parallel import Progress
from facelda.recognition.arguments import LabelledImages
from facelda.recognition.gallery import Gallery, labels_of
from facelda.recognition.intake import NO_FACE, SEVERAL_FACES, take_in
from facelda.recognition.photos import Photo
from facelda.recognition.pipeline import origin_of
from facelda.recognition.settings import Settings
from facelda.subspace.arrays import Integers

DETECTION_FAILURES = (NO_FACE, SEVERAL_FACES)


@dataclass(frozen=True, eq=False)
class Sample:
    """A readable photo of `name`. `photo` is None if their face was not found in it."""

    name: str
    origin: str
    photo: Photo | None


@dataclass(frozen=True, eq=False)
class Dataset:
    """
    Attributes:
        description: where the photos came from.
        samples: in the order given; splits index these.
        skipped: the files that are not readable photos, and so are not samples.
    """

    description: str
    settings: Settings
    samples: list[Sample]
    skipped: list[Skipped]

    @classmethod
    def read(cls, given: LabelledImages, settings: Settings, progress: Progress | None) -> Self:
        listed: list[tuple[str, str]] = []

        def noting() -> Iterator[tuple[str, ImageLike]]:
            for number, (name, image) in enumerate(given.pairs, 1):
                listed.append((name, origin_of(image, number)))
                yield name, image

        settings.check_weights()
        search = settings.finder.faces
        intake = take_in(
            noting(), settings, search, (), progress, total=given.total, keep_repeats=True
        )
        if not intake.photos:
            raise SourceError(
                f"No face was found in {given.description}. Use photos that show a face clearly; "
                "for ready-made face crops, choose the detector 'none'."
            )
        found = {(photo.name, photo.origin): photo for photo in intake.photos}
        broken = [each for each in intake.skipped if each.reason not in DETECTION_FAILURES]
        unread = {each.path for each in broken}
        samples = [Sample(*key, found.get(key)) for key in listed if key[1] not in unread]
        return cls(given.description, settings, samples, given.skipped + broken)

    @cached_property
    def people(self) -> list[str]:
        return list(dict.fromkeys(sample.name for sample in self.samples))

    @cached_property
    def labels(self) -> Integers:
        """Each sample's place in `people`."""
        return labels_of([sample.name for sample in self.samples])

    @cached_property
    def pictures(self) -> list[str]:
        """The same text for identical photos."""
        return [sample.photo.id if sample.photo else sample.origin for sample in self.samples]

    @cached_property
    def has_face(self) -> np.ndarray:
        return np.array([sample.photo is not None for sample in self.samples])

    @cached_property
    def photos(self) -> list[Photo]:
        """Of the samples that have a face."""
        return [sample.photo for sample in self.samples if sample.photo]

    @cached_property
    def gallery(self) -> Gallery:
        features = self.settings.features
        gallery = Gallery.of(self.photos, features)
        if features.is_network:  # it sets no features aside, so the chips need not be decoded
            return gallery
        unseen = {n: features.aligned.unseen(photo.face) for n, photo in enumerate(self.photos)}
        return replace(gallery, unseen=unseen)
