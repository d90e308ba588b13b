"""The public face of recognition."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal, Self, overload

from facelda.errors import ImageError, NoFaceError, ParameterError, SourceError
from facelda.faces.detect import resolve_detector
from facelda.faces.faces import Face
from facelda.io.images.read import ImageLike
from facelda.io.names import clean_name
from facelda.io.sources.listing import Skipped
from facelda.parallel import map_shares
from facelda.recognition import storage
from facelda.recognition.arguments import labelled_images, listed_images
from facelda.recognition.calibration import threshold_for
from facelda.recognition.gallery import Gallery
from facelda.recognition.intake import Progress, batches, take_in
from facelda.recognition.matches import Match, Verification, is_accepted
from facelda.recognition.probes import (
    Boxes,
    can_be_named,
    faces_in,
    faces_in_boxes,
    main_face,
)
from facelda.recognition.report import Report
from facelda.recognition.settings import DEFAULT_METHOD, DEFAULT_RATE, Settings, checked_rate
from facelda.subspace.checks import check_choice, check_count, check_number

PathLike = str | os.PathLike[str]
DEFAULT_TOP = 3


class Recognizer:
    """Names the people it was taught, and rejects everyone else.

    Make one with `train` or `load`; `Recognizer()` knows nobody until `enroll`. Any number of
    threads may identify while another changes it.

    Attributes:
        gallery: the current model, which is replaced and never changed.
        skipped: the photos that the last `train` or `enroll` left out, and why.
        left_out: the people for whom `train` found no usable photo.
    """

    def __init__(
        self,
        *,
        method: str = DEFAULT_METHOD,
        features: str = "texture",
        detector: str = "auto",
        false_accept_rate: float = DEFAULT_RATE,
    ) -> None:
        self.gallery = Gallery.fit([], Settings(method, features, resolve_detector(detector)))
        self.false_accept_rate = false_accept_rate
        self.skipped: list[Skipped] = []
        self.left_out: list[str] = []
        self._changing = threading.RLock()
        self._copies: dict[Path, storage.Copy] = {}

    @classmethod
    def train(
        cls,
        source: PathLike | Iterable[ImageLike],
        names: Iterable[str] | None = None,
        *,
        method: str = DEFAULT_METHOD,
        features: str = "texture",
        detector: str = "auto",
        false_accept_rate: float = DEFAULT_RATE,
        progress: Progress | None = None,
    ) -> Self:
        """Learn from a folder or CSV list, or from images and a name for each.

        `progress` is called with the number of photos read so far and their total.
        """
        recognizer = cls(
            method=method, features=features, detector=detector, false_accept_rate=false_accept_rate
        )
        settings, given = recognizer.gallery.settings, labelled_images(source, names)
        intake = take_in(given.pairs, settings, progress=progress, total=given.total)
        if not intake.photos:
            raise SourceError(_nothing_usable(given.description, intake.skipped))
        recognizer.gallery = Gallery.fit(intake.photos, settings)
        recognizer.skipped = given.skipped + intake.skipped
        recognizer.left_out = sorted(set(given.people) - set(recognizer.people))
        return recognizer

    @property
    def people(self) -> list[str]:
        """The enrolled names, sorted."""
        return list(self.gallery.people)

    @property
    def false_accept_rate(self) -> float:
        """The share of strangers' faces that may get a name. Setting it needs no retraining."""
        return self._false_accept_rate

    @false_accept_rate.setter
    def false_accept_rate(self, rate: float) -> None:
        self._false_accept_rate = checked_rate(rate)

    @property
    def threshold(self) -> float:
        """The least score that earns a name: -log10 of the false accept rate."""
        return threshold_for(self.false_accept_rate)

    @threshold.setter
    def threshold(self, score: float) -> None:
        self.false_accept_rate = 10 ** -check_number("threshold", score, 0.001, 300)

    def report(self) -> Report:
        """The people and their photos, the measured accuracy, and what looks wrong."""
        return Report.of(self.gallery, self.false_accept_rate)

    def identify(
        self, image: ImageLike, *, boxes: Boxes | None = None, top: int = DEFAULT_TOP
    ) -> list[Match]:
        """One match per face, largest first; with `boxes`, one per box, in their order."""
        gallery = self.gallery
        picture = gallery.settings.read(image)
        if boxes is None:
            return self._matches(gallery, faces_in(gallery, picture), top)
        faces = faces_in_boxes(gallery, picture, boxes)
        return [
            match if can_be_named(face) else match.unnamed()
            for face, match in zip(faces, self._matches(gallery, faces, top), strict=True)
        ]

    @overload
    def identify_many(
        self, images: Iterable[ImageLike], *, top: int = ..., errors: Literal["raise"] = ...
    ) -> Iterator[list[Match]]: ...
    @overload
    def identify_many(
        self, images: Iterable[ImageLike], *, top: int = ..., errors: Literal["yield"]
    ) -> Iterator[list[Match] | ImageError]: ...
    def identify_many(
        self,
        images: Iterable[ImageLike],
        *,
        top: int = DEFAULT_TOP,
        errors: Literal["raise", "yield"] = "raise",
    ) -> Iterator[list[Match] | ImageError]:
        """Yield what `identify` would for each image, in order, working in batches on all cores.

        An unreadable image raises ImageError in its turn; `errors="yield"` yields it and goes on.
        """
        check_choice("errors", errors, ("raise", "yield"))
        for batch in batches(listed_images(images), lambda image: image):
            for result in map_shares(lambda share: self._identify_share(share, top), batch):
                if isinstance(result, ImageError) and errors == "raise":
                    raise result
                yield result

    def _identify_share(
        self, images: Sequence[ImageLike], top: int
    ) -> list[list[Match] | ImageError]:
        gallery = self.gallery
        found: list[list[Face] | ImageError] = []
        for image in images:
            try:
                found.append(faces_in(gallery, gallery.settings.read(image)))
            except ImageError as error:
                found.append(error)
        faces = [face for each in found if isinstance(each, list) for face in each]
        matches = iter(self._matches(gallery, faces, top))
        return [[next(matches) for _ in each] if isinstance(each, list) else each for each in found]

    def _matches(self, gallery: Gallery, faces: list[Face], top: int) -> list[Match]:
        top, threshold = check_count("top", top, 10**9, "the candidates to list"), self.threshold
        return [
            Match.decide(gallery.people, closeness, scores, face.box, threshold, top)
            for face, closeness, scores in zip(
                faces, *gallery.compare(gallery.describe(faces), faces), strict=True
            )
        ]

    def verify(self, image: ImageLike, other: ImageLike) -> Verification:
        """Whether the largest faces of two photos are one person, who need not be enrolled."""
        gallery = self.gallery
        if gallery.matcher is None:
            raise ParameterError("Nobody is enrolled; verifying needs at least one person.")
        faces = [main_face(gallery, image, 1), main_face(gallery, other, 2)]
        rows = gallery.describe(faces)
        evidence = gallery.matcher.space.pair_evidence(rows[:1], rows[1:])
        score = float(gallery.review.verify.score(evidence)[0, 0])
        score -= max(map(gallery.discount, faces))
        return Verification(is_accepted(score, self.threshold), score)

    def enroll(
        self,
        name: str,
        images: ImageLike | Iterable[ImageLike],
        *,
        progress: Progress | None = None,
    ) -> list[str]:
        """Add a person, or more photos of one, and return the new photos' ids.

        `images` may include folders. Raises NoFaceError, and changes nothing, if none is usable.
        """
        name, listed = clean_name(name), list(listed_images(images))
        with self._changing:
            settings, enrolled = self.gallery.settings, self.gallery.photos
            pairs = [(name, image) for image in listed]
            intake = take_in(pairs, settings, enrolled, progress, total=len(pairs))
            if not intake.photos and not intake.repeats:
                raise NoFaceError(_nothing_usable(f"the photos of {name}", intake.skipped))
            if intake.photos:
                self.gallery = Gallery.fit([*enrolled, *intake.photos], settings)
            self.skipped, self.left_out = intake.skipped, []
        return [photo.id for photo in intake.photos]

    def remove(self, name: str, photo: str | None = None) -> None:
        """Forget a person, or the one photo of theirs with this id, and refit from the rest."""
        with self._changing:
            name, photos = self._enrolled(name), self.gallery.photos
            kept = [p for p in photos if p.name != name or photo not in (None, p.id)]
            if len(kept) == len(photos):
                raise ParameterError(f"{name} has no photo {photo!r}; `facelda info` lists them.")
            self.gallery = Gallery.fit(kept, self.gallery.settings)
            self.skipped, self.left_out = [], []

    def rename(self, old: str, new: str, *, merge: bool = False) -> None:
        """Change a name. Joining two people into one cannot be undone, so it needs `merge`."""
        with self._changing:
            old, new = self._enrolled(old), clean_name(new)
            if new != old and new in self.people and not merge:
                raise ParameterError(
                    f"{new} is already enrolled. If {old} is the same person, merge them (--merge)."
                )
            photos = (replace(p, name=new) if p.name == old else p for p in self.gallery.photos)
            self.gallery = Gallery.fit({p.key: p for p in photos}.values(), self.gallery.settings)

    def _enrolled(self, name: str) -> str:
        name = clean_name(name)
        if name not in self.people:
            hint = "".join(f" Did you mean {n}?" for n in get_close_matches(name, self.people, 1))
            raise ParameterError(
                f"{name} is not enrolled.{hint or ' `facelda info` lists who is.'}"
            )
        return name

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a model file. Raises ModelFileError if it is missing, damaged or too new."""
        gallery, copy = storage.load(storage.as_path(path))
        recognizer = cls(**vars(gallery.settings), false_accept_rate=copy.false_accept_rate)
        recognizer.gallery, recognizer._copies = gallery, {copy.path: copy}
        return recognizer

    def save(self, path: PathLike, *, overwrite: bool = True) -> None:
        """Write the model in one step, readable by its owner alone.

        Saving to a file that it was loaded from or saved to keeps what others changed there since.
        """
        path = storage.as_path(path).resolve()
        storage.check_destination(path, overwrite)
        with self._changing, storage.locked(path):
            storage.check_destination(path, overwrite)
            self._catch_up(path)
            copy = storage.save(path, self.gallery, self.false_accept_rate)
            self._copies = self._copies | {path: copy}

    def refresh(self) -> None:
        """Take in what others have changed in the model's first file; unsaved changes stay."""
        home = next(iter(self._copies.values()), None)
        if home and home.is_outdated():
            with self._changing:
                self._catch_up(home.path)

    def _catch_up(self, path: Path) -> None:
        if path in self._copies and self._copies[path].is_outdated():
            before = self._copies[path]
            self.gallery, copy = before.merged_with(self.gallery)
            if self.false_accept_rate == before.false_accept_rate:
                self.false_accept_rate = copy.false_accept_rate
            self._copies = self._copies | {path: copy}

    def __repr__(self) -> str:
        return f"<Recognizer of {len(self.people)} people, {self.gallery.settings}>"

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_changing"}

    def __setstate__(self, state: dict[str, object]) -> None:
        """Copies, and the workers of a process pool, get a lock of their own."""
        vars(self).update(state, _changing=threading.RLock())


def _nothing_usable(what: str, skipped: list[Skipped]) -> str:
    example = "".join(f" ({each.path}: {each.reason})" for each in skipped[:1])
    return (
        f"Nothing usable in {what}{example}. Use photos that show a face clearly; "
        "for ready-made face crops, train with the detector 'none'."
    )
