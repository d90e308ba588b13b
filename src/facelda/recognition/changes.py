"""Changes to a model, kept until they are saved so that they can be made again on a newer one.

Two programs that change one file then get the outcome of one change after the other. Where the
second no longer means what it meant, it raises ParameterError.
"""

from dataclasses import dataclass, replace

from facelda.errors import ParameterError
from facelda.recognition.model import Model
from facelda.recognition.photos import Photo
from facelda.recognition.settings import Settings


@dataclass(frozen=True)
class Person:
    """Somebody as they were when a change was made: their name, and the photos only they had."""

    name: str
    ids: frozenset[str]

    @classmethod
    def of(cls, model: Model, name: str) -> "Person":
        name = model.known(name)
        others = {photo.id for photo in model.photos if photo.name != name}
        return cls(name, frozenset(p.id for p in model.photos if p.name == name) - others)

    def check_unmoved(self, model: Model) -> None:
        moved = self.ids - {photo.id for photo in model.photos if photo.name == self.name}
        for photo in model.photos:
            if photo.id in moved:
                raise ParameterError(f"{self.name} is now called {photo.name}.")


@dataclass(frozen=True)
class Enrolment:
    photos: list[Photo]
    settings: Settings

    def __call__(self, model: Model) -> Model:
        self.check_settings(model)
        return model.enrolled(self.photos)

    def check_settings(self, model: Model) -> None:
        if model.settings != self.settings:
            raise ParameterError("It was trained anew with other settings.")


@dataclass(frozen=True)
class Update:
    """The photos that a source has gained, and the keys of those that it has lost."""

    gained: Enrolment
    lost: frozenset[tuple[str, str]]

    def __call__(self, model: Model) -> Model:
        self.gained.check_settings(model)
        kept = [photo for photo in model.ready().photos if photo.key not in self.lost]
        return model.fitted([*kept, *self.gained.photos])


@dataclass(frozen=True)
class Removal:
    person: Person
    photo: str | None

    def __call__(self, model: Model) -> Model:
        self.person.check_unmoved(model)
        if self.person.name not in model.people:
            return model
        return model.without(self.person.name, self.photo)


@dataclass(frozen=True)
class Renaming:
    person: Person
    new: str
    merge: bool

    def __call__(self, model: Model) -> Model:
        self.person.check_unmoved(model)
        return model.renamed(self.person.name, self.new, merge=self.merge)


@dataclass(frozen=True)
class Refitting:
    settings: Settings

    def __call__(self, model: Model) -> Model:
        return model.refitted(self.settings)


@dataclass(frozen=True)
class NewRate:
    rate: float

    def __call__(self, model: Model) -> Model:
        return replace(model, false_accept_rate=self.rate)


Change = Enrolment | Update | Removal | Renaming | Refitting | NewRate
