"""A trained model. It never changes: each change makes a new one, so readers need no lock."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from facelda.errors import ParameterError
from facelda.faces.face import Face
from facelda.io.names import clean_name, plain_spelling
from facelda.parallel import map_shares
from facelda.recognition.diagnostics import Diagnostics
from facelda.recognition.gallery import Gallery, fitting_order
from facelda.recognition.matcher import Matcher
from facelda.recognition.photos import Photo, described
from facelda.recognition.settings import Settings


@dataclass(frozen=True, eq=False)
class Model:
    """
    Attributes:
        photos: each person's together, in the order of `people`.
        matcher: None where nobody is enrolled, and in a model of an older format until `ready`.
    """

    settings: Settings
    false_accept_rate: float
    photos: Sequence[Photo] = ()
    diagnostics: Diagnostics = Diagnostics()  # noqa: RUF009 (frozen)
    matcher: Matcher | None = None

    @cached_property
    def people(self) -> list[str]:
        """In the order of the matcher's columns."""
        return list(dict.fromkeys(photo.name for photo in self.photos))

    @cached_property
    def keys(self) -> frozenset[tuple[str, str]]:
        return frozenset(photo.key for photo in self.photos)

    def ready(self) -> "Model":
        """This model, rebuilt from its chips if its file had an older format."""
        return self if self.matcher or not self.photos else self._migrated

    @cached_property
    def _migrated(self) -> "Model":
        return self.refitted(self.settings)

    def fitted(self, photos: Iterable[Photo]) -> "Model":
        """A model of these photos. It depends on neither their order nor any earlier model."""
        unique = list({photo.key: photo for photo in photos}.values())
        if not unique:
            return Model(self.settings, self.false_accept_rate)
        order = fitting_order([photo.name for photo in unique], [photo.id for photo in unique])
        ordered = [unique[index] for index in order]
        gallery = Gallery.of(ordered, self.settings.features)
        matcher, diagnostics = Matcher.fit(gallery, self.settings.method)
        return replace(self, photos=ordered, diagnostics=diagnostics, matcher=matcher)

    def refitted(self, settings: Settings) -> "Model":
        """From the stored chips. Faces are aligned again unless the same detector did it before."""
        finder, old = settings.finder, self.settings
        is_current = self.matcher is not None or not (
            old.features.is_network or old.detector == "none"
        )
        realign = not is_current or not (
            old.finder == finder or old.detector == finder.name == "yunet"
        )

        def describe(photos: Sequence[Photo]) -> list[Photo]:
            faces: list[Face] = [photo.face for photo in photos]
            if realign:
                faces = list(map(finder.realigned, faces))
                photos = [
                    replace(photo, transform=face.transform, is_detected=face.is_detected)
                    for photo, face in zip(photos, faces, strict=True)
                ]
            return described(photos, faces, settings.features)

        return replace(self, settings=settings).fitted(map_shares(describe, self.photos))

    def enrolled(self, photos: Sequence[Photo]) -> "Model":
        for name in {photo.name for photo in photos}:
            self.check_spelling(name)
        if self.keys.issuperset(photo.key for photo in photos):
            return self
        return self.fitted([*photos, *self.ready().photos])

    def without(self, name: str, photo: str | None = None) -> "Model":
        """Without a person, or without the photo of theirs that has this id."""
        name = self.known(name)
        photos = self.ready().photos
        return self.fitted(p for p in photos if p.name != name or photo not in (None, p.id))

    def renamed(self, old: str, new: str, *, merge: bool) -> "Model":
        old, new = self.known(old), clean_name(new)
        is_taken = new != old and new in self.people
        if is_taken and not merge:
            raise ParameterError(
                f"{new} is already enrolled. If {old} is the same person, merge them (--merge)."
            )
        self.check_spelling(new, instead_of=old)
        model = self.ready()
        photos = [replace(p, name=new) if p.name == old else p for p in model.photos]
        return model.fitted(photos) if is_taken else replace(model, photos=photos)

    def known(self, name: str) -> str:
        """The name as it is kept. Raises ParameterError unless it is enrolled."""
        name = clean_name(name)
        if name not in self.people:
            hint = "".join(f" Did you mean {n}?" for n in get_close_matches(name, self.people, 1))
            raise ParameterError(
                f"{name} is not enrolled.{hint or ' `facelda info` lists who is.'}"
            )
        return name

    def check_spelling(self, name: str, instead_of: str | None = None) -> None:
        """Refuse a new name that is another spelling of one that is enrolled."""
        if name in self.people:
            return
        plain = plain_spelling(name)
        for other in self.people:
            if other != instead_of and plain_spelling(other) == plain:
                raise ParameterError(
                    f"'{other}' is enrolled, and '{name}' may be the same person. "
                    "Spell it the same, or clearly apart."
                )
