"""The public face of recognition."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Self, overload

from facelda.descriptors.features import Features
from facelda.errors import (
    ImageError,
    ModelFileError,
    NoFaceError,
    ParameterError,
    Skipped,
    SourceError,
)
from facelda.faces.face import Face
from facelda.faces.finder import Boxes, resolve_detector
from facelda.io.images.read import ImageLike
from facelda.io.names import clean_name, printable
from facelda.parallel import Progress, map_shares
from facelda.recognition import changes, pipeline, updating
from facelda.recognition.arguments import batches, checked_smallest, labelled_images, listed_images
from facelda.recognition.calibration import threshold_for
from facelda.recognition.intake import chosen_search, subjects_search, take_in
from facelda.recognition.matches import Match, Verification, is_accepted
from facelda.recognition.model import Model
from facelda.recognition.probes import Probe
from facelda.recognition.report import Report
from facelda.recognition.settings import DEFAULT_METHOD, DEFAULT_RATE, Settings, checked_rate
from facelda.recognition.store import Link, Store
from facelda.subspace.checks import check_choice, check_number

PathLike = str | os.PathLike[str]
DEFAULT_TOP = 3


class Recognizer:
    """Names the people it was taught, and rejects everyone else.

    Make one with `train` or `load`; `Recognizer()` knows nobody until `enroll`. Any number of
    threads may identify while another changes it.

    Attributes:
        model: the current one, which is replaced and never changed.
        skipped: the photos that the last `train` or `enroll` left out, and why.
        left_out: the people for whom `train` found no usable photo.
    """

    def __init__(
        self,
        *,
        method: str = DEFAULT_METHOD,
        features: PathLike = "auto",
        detector: str = "auto",
        false_accept_rate: float = DEFAULT_RATE,
    ) -> None:
        settings = Settings.chosen(method, features, detector)
        self.model = Model(settings, checked_rate(false_accept_rate))
        self.skipped: list[Skipped] = []
        self.left_out: list[str] = []
        self._changing = threading.RLock()
        self._links: dict[Path, Link] = {}

    @classmethod
    def of(cls, model: Model) -> Self:
        """One that answers from this model, and is tied to no file."""
        recognizer = cls(features="texture", detector="none")
        recognizer.model = model
        return recognizer

    @classmethod
    def train(
        cls,
        source: PathLike | Iterable[ImageLike],
        names: Iterable[str] | None = None,
        *,
        method: str = DEFAULT_METHOD,
        features: PathLike = "auto",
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
        settings, given = recognizer.model.settings, labelled_images(source, names)
        settings.check_weights()
        search = subjects_search(settings)
        files = updating.files_of(source, given)
        intake = take_in(given.pairs, settings, search, progress=progress, total=given.total)
        if not intake.photos:
            intake = replace(intake, skipped=given.skipped + intake.skipped)
            raise intake.failure(SourceError, given.description)
        recognizer.model = recognizer.model.fitted(updating.marked(intake.photos, files))
        recognizer.skipped = given.skipped + intake.skipped
        recognizer.left_out = sorted(set(given.people) - set(recognizer.people))
        return recognizer

    @property
    def people(self) -> list[str]:
        """The enrolled names, sorted."""
        return sorted(self.model.people)

    @property
    def false_accept_rate(self) -> float:
        """The share of strangers' faces that may get a name. Setting it needs no retraining."""
        return self.model.false_accept_rate

    @false_accept_rate.setter
    def false_accept_rate(self, rate: float) -> None:
        self._change(changes.NewRate(checked_rate(rate)))

    @property
    def threshold(self) -> float:
        """The least score that earns a name: -log10 of the false accept rate."""
        return threshold_for(self.false_accept_rate)

    @threshold.setter
    def threshold(self, score: float) -> None:
        self.false_accept_rate = 10 ** -check_number("threshold", score, 0.001, 300)

    def report(self) -> Report:
        """The people and their photos, the measured accuracy, and what looks wrong."""
        return Report.of(self.model)

    def identify(
        self,
        image: ImageLike,
        *,
        boxes: Boxes | None = None,
        top: int = DEFAULT_TOP,
        smallest_face: float | None = None,
    ) -> list[Match]:
        """One match per face, largest first; with `boxes`, one per box, in their order."""
        model, smallest = self.model.ready(), checked_smallest(smallest_face)
        picture = pipeline.read(image, smallest)
        if boxes is None:
            return pipeline.identify(model, pipeline.faces_in(model, picture, smallest), top)
        faces = pipeline.faces_in_boxes(model, picture, boxes)
        return [
            match if face.is_detected or not face.is_blank else match.unnamed()
            for face, match in zip(faces, pipeline.identify(model, faces, top), strict=True)
        ]

    @overload
    def identify_many(
        self,
        images: Iterable[ImageLike],
        *,
        top: int = ...,
        smallest_face: float | None = ...,
        errors: Literal["raise"] = ...,
    ) -> Iterator[list[Match]]: ...
    @overload
    def identify_many(
        self,
        images: Iterable[ImageLike],
        *,
        top: int = ...,
        smallest_face: float | None = ...,
        errors: Literal["yield"],
    ) -> Iterator[list[Match] | ImageError]: ...
    def identify_many(
        self,
        images: Iterable[ImageLike],
        *,
        top: int = DEFAULT_TOP,
        smallest_face: float | None = None,
        errors: Literal["raise", "yield"] = "raise",
    ) -> Iterator[list[Match] | ImageError]:
        """Yield what `identify` would for each image, in order, working in batches on all cores.

        An unreadable image raises ImageError in its turn; `errors="yield"` yields it and goes on.
        """
        check_choice("errors", errors, ("raise", "yield"))
        smallest = checked_smallest(smallest_face)
        for batch in batches(listed_images(images), lambda image: image):
            work = partial(_identify_share, self.model.ready(), top=top, smallest=smallest)
            for result in map_shares(work, batch):
                if isinstance(result, ImageError) and errors == "raise":
                    raise result
                yield result

    def verify(self, image: ImageLike, other: ImageLike) -> Verification:
        """Whether the largest faces of two photos are one person. Nobody need be enrolled."""
        model = self.model.ready()
        probes = [_main_face(model, image, 1)], [_main_face(model, other, 2)]
        score = float(pipeline.verify(model.settings.features, *probes).item())
        return Verification(is_accepted(score, self.threshold), score)

    def enroll(
        self,
        name: str,
        images: ImageLike | Iterable[ImageLike],
        *,
        face: int | None = None,
        box: Iterable[float] | None = None,
        progress: Progress | None = None,
    ) -> list[str]:
        """Add a person, or more photos of one, and return the new photos' ids.

        `images` may include folders. In one photo of several people, say which face is meant by
        its `box`, or by its place in what `identify` returns: `face`, counting from 1. Raises
        NoFaceError, and changes nothing, if no photo is usable.
        """
        name, listed = clean_name(name), list(listed_images(images))
        with self._changing:
            self.model.check_spelling(name)
            model = self.model.ready()
            search = chosen_search(model.settings, len(listed), face, box)
            pairs = [(name, image) for image in listed]
            intake = take_in(
                pairs, model.settings, search, model.photos, progress, total=len(pairs)
            )
            self.skipped, self.left_out = intake.skipped, []
            if not intake.photos and not intake.repeats:
                raise intake.failure(NoFaceError, f"the photos of {name}")
            if intake.photos:
                self._change(changes.Enrolment(intake.photos, model.settings))
        return [photo.id for photo in intake.photos]

    def update(self, source: PathLike, *, progress: Progress | None = None) -> updating.Updated:
        """Come in step with a folder or CSV list: read its new and changed photos, drop its lost.

        Photos from elsewhere stay. Raises SourceError, and changes nothing, if the source is
        missing or has no usable photo.
        """
        with self._changing:
            before, given = self.model.ready(), labelled_images(source, None)
            change, self.skipped = updating.plan(before, source, given, progress)
            if change.lost or change.gained.photos:
                self._change(change)
            self.left_out = updating.left_out(self.model, given)
            return updating.Updated.between(before, self.model)

    def remove(self, name: str, photo: str | None = None) -> None:
        """Forget a person, or the one photo of theirs with this id, and refit from the rest."""
        with self._changing:
            person = changes.Person.of(self.model, name)
            if photo is not None and (person.name, photo) not in self.model.keys:
                raise ParameterError(
                    f"{person.name} has no photo {photo!r}; `facelda info` lists them."
                )
            self._change(changes.Removal(person, photo))
            self.skipped, self.left_out = [], []

    def rename(self, old: str, new: str, *, merge: bool = False) -> None:
        """Change a name. Joining two people into one cannot be undone, so it needs `merge`."""
        with self._changing:
            # Leave to merge covers the person who has the new name now, and no later one.
            merge = merge and clean_name(new) in self.model.people
            self._change(changes.Renaming(changes.Person.of(self.model, old), new, merge))

    def refit(
        self,
        *,
        features: PathLike | None = None,
        method: str | None = None,
        detector: str | None = None,
    ) -> None:
        """Rebuild the model from its stored faces. A setting that is not given stays as it is.

        A model that used Haar for want of YuNet moves to YuNet when it moves to a network.
        """
        with self._changing:
            old = self.model.settings
            chosen = old.features if features is None else Features.named(features)
            if detector is None:
                is_upgraded = chosen.is_network and not old.features.is_network
                detector = "yunet" if is_upgraded and old.detector == "haar" else old.detector
            settings = Settings(method or old.method, chosen, resolve_detector(detector))
            settings.check_weights()
            self._change(changes.Refitting(settings))

    def _change(self, change: changes.Change) -> None:
        with self._changing:
            self.model = change(self.model)
            self._links = {path: link.after(change) for path, link in self._links.items()}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a model file. Raises ModelFileError if it is missing, damaged or too new."""
        store = Store(path)
        if (model := store.current()) is None:
            raise ModelFileError(
                f"There is no model at {path}. Check the path, or make one with `facelda train`."
            )
        recognizer = cls.of(model)
        recognizer._links = {store.real_path: Link(store, model)}
        return recognizer

    def save(self, path: PathLike, *, overwrite: bool = True) -> None:
        """Write the model in one step, readable by its owner alone.

        Saving to a file that it was loaded from or saved to keeps what others changed there since.
        Raises ModelFileError, and writes nothing, if their changes conflict with its own.
        """
        store = Store(path)
        with self._changing:
            if overwrite and (link := self._links.get(store.real_path)):
                store, mine = link.store, self.model
                self.model = store.update(lambda theirs: link.caught_up(mine, theirs))
            else:
                store.replace(self.model, overwrite=overwrite)
            self._links = self._links | {store.real_path: Link(store, self.model)}

    def refresh(self) -> None:
        """Take in what others have changed in the model's first file; unsaved changes stay."""
        path, link = next(iter(self._links.items()), (None, None))
        if path and link and link.store.current() not in (None, link.base):
            with self._changing:
                link = self._links[path]
                theirs = link.store.current() or link.base
                self.model = link.caught_up(self.model, theirs)
                self._links = self._links | {path: replace(link, base=theirs)}

    def __repr__(self) -> str:
        return f"<Recognizer of {len(self.model.people)} people, {self.model.settings}>"

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_changing"}

    def __setstate__(self, state: dict[str, object]) -> None:
        """Copies, and the workers of a process pool, get a lock of their own."""
        vars(self).update(state, _changing=threading.RLock())


def _identify_share(
    model: Model, images: Sequence[ImageLike], top: int, smallest: float | None
) -> list[list[Match] | ImageError]:
    found: list[list[Face] | ImageError] = []
    for image in images:
        try:
            found.append(pipeline.faces_in(model, pipeline.read(image, smallest), smallest))
        except ImageError as error:
            found.append(error)
    faces = [face for each in found if isinstance(each, list) for face in each]
    matches = iter(pipeline.identify(model, faces, top))
    return [[next(matches) for _ in each] if isinstance(each, list) else each for each in found]


def _main_face(model: Model, image: ImageLike, number: int) -> Probe:
    """The largest face. Errors name the image by its path, or else by its number."""
    faces = pipeline.searched_faces(model, pipeline.read_numbered(image, number))
    if not faces:
        origin = printable(pipeline.origin_of(image, number))
        raise NoFaceError(f"No face found in {origin}; use a clearer photo.")
    return Probe.of(faces[0])
