"""The JSON that the API takes and gives."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from facelda import errors
from facelda.io.names import printable
from facelda.recognition.recognizer import Recognizer


class Health(BaseModel):
    status: Literal["ok", "unavailable"]


class Revision(BaseModel):
    revision: str = Field(description="Changes with the model's people, photos and settings.")


class Sighting(BaseModel):
    name: str | None = Field(description="The person, or null for a stranger.")
    box: tuple[int, int, int, int] = Field(description="x, y, width, height in the upright photo.")


class TrackedFace(Sighting):
    visit: str = Field(description="An id that stays the same for as long as this person stays.")


class Tracked(BaseModel):
    faces: list[TrackedFace] = Field(description="Largest first. Nobody has a name at first sight.")


class Face(Sighting):
    nearest: str | None = Field(description="The closest enrolled person, even for a stranger.")
    score: float = Field(description="About one stranger's face in 10 ** score scores as high.")
    candidates: list[tuple[str, float]] = Field(description="Names and scores, closest first.")


class Identified(BaseModel):
    faces: list[Face] = Field(description="Largest first.")
    threshold: float = Field(description="The least score that earns a name.")


class Offer(Sighting):
    id: str = Field(description="The id that the photo gets if this face is enrolled.")
    portrait: str = Field(description="The face that would be stored: a JPEG, in Base64.")
    embedding: list[float] = Field(description="A unit vector, to compare with others by cosine.")
    same_person: float = Field(description="The cosine with it that at most 1% of strangers reach.")
    tells_apart: bool = Field(description="Whether a lower cosine suggests another person.")
    same_pose: float = Field(description="The cosine from which another shot adds nothing new.")


class Offers(BaseModel):
    faces: list[Offer] = Field(description="In the order in which `?face=N` counts them.")


class Verified(BaseModel):
    same: bool
    score: float
    threshold: float


class Photo(BaseModel):
    id: str
    origin: str = Field(description="The path it was read from, or its file name in an upload.")


class Person(BaseModel):
    name: str
    photos: list[Photo]


class People(BaseModel):
    people: list[Person] = Field(description="Sorted by name.")

    @classmethod
    def of(cls, recognizer: Recognizer) -> "People":
        return cls(
            people=[
                Person(name=name, photos=[Photo(id=p.id, origin=printable(p.origin)) for p in own])
                for name, own in recognizer.report().people.items()
            ]
        )


class Skipped(BaseModel):
    file: str
    reason: str

    @classmethod
    def of(cls, skipped: errors.Skipped) -> "Skipped":
        return cls(file=printable(skipped.path), reason=printable(skipped.reason))


class Problem(BaseModel):
    detail: str = Field(description="What is wrong, and the cure.")
    skipped: list[Skipped] = Field([], description="Where no photo was usable: each, and why.")


class Enrolled(BaseModel):
    name: str = Field(description="As it is kept: trimmed, and composed (NFC).")
    added: list[str] = Field(description="The ids of the new photos.")
    skipped: list[Skipped]


class Renaming(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str = Field(description="The name to be.")
    merge: bool = Field(False, description="Where that name exists, make the two people one.")


class Removal(BaseModel):
    # A misspelt `photo` must not remove the whole person.
    model_config = ConfigDict(extra="forbid")

    photo: str | None = Field(None, description="The id of the one photo to remove.")


class Doubt(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    name: str
    photo: str
    reason: str
    resembles: str | None


class Findings(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    method: str
    features: str
    detector: str
    false_accept_rate: float
    threshold: float
    held_out: int = Field(description="How many photos were tried on a model fitted without them.")
    accuracy: float | None = Field(description="The share of those nearest to the right person.")
    named_rightly: float | None = Field(description="The share that also reached the threshold.")
    doubts: list[Doubt] = Field(description="Photos that may be mislabelled.")
    lookalikes: list[tuple[str, str]] = Field(description="Names that look like one person.")
    advice: list[str]


class Limits(BaseModel):
    upload_bytes: int = Field(description="The largest body of a request.")
