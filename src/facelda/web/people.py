"""The routes that show and change who is enrolled."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from facelda.errors import NoFaceError
from facelda.io.images.jpeg import jpeg
from facelda.io.names import clean_name
from facelda.recognition.recognizer import Recognizer
from facelda.web.pictures import Jpeg
from facelda.web.schemas import Enrolled, Findings, People, Removal, Renaming, Skipped
from facelda.web.uploads import FILE, Uploaded, documented
from facelda.web.workers import AppWorkers

FILES = {"type": "array", "items": FILE}
FaceNumber = Annotated[
    int | None,
    Query(ge=1, description="In one photo of several people: which, in the order of `identify`."),
]

router = APIRouter(tags=["People"])


@router.get("/people")
async def list_people(workers: AppWorkers) -> People:
    """Everyone enrolled, with the ids of their photos."""
    return await workers.read(People.of)


@router.post("/people", openapi_extra=documented(name={"type": "string"}, photos=FILES))
async def enroll(workers: AppWorkers, upload: Uploaded, face: FaceNumber = None) -> Enrolled:
    """Add a person, or more photos of one. Enrol people only with their consent."""
    return await enroll_by_path(workers, upload, upload.text("name"), face)


@router.post("/people/{name:path}", openapi_extra=documented(photos=FILES, bare=True))
async def enroll_by_path(
    workers: AppWorkers, upload: Uploaded, name: str, face: FaceNumber = None
) -> Enrolled:
    """The same, with the name in the path."""
    name = clean_name(name)
    if not upload.photos:
        raise NoFaceError("There is no photo to enrol. With curl: -F photo=@FILE")

    def act(recognizer: Recognizer) -> Enrolled:
        added = recognizer.enroll(name, upload.photos, face=face)
        skipped = list(map(Skipped.of, recognizer.skipped))
        return Enrolled(name=name, added=added, skipped=skipped)

    return await workers.change(act)


@router.patch("/people/{name:path}")
async def rename(workers: AppWorkers, name: str, renaming: Renaming) -> People:
    """Change a name, and list everyone. A name that exists is refused (409) without `merge`."""

    def act(recognizer: Recognizer) -> People:
        old, new = _enrolled(recognizer, name), clean_name(renaming.name)
        if new != old and new in recognizer.people and not renaming.merge:
            raise HTTPException(409, f'{new} is already enrolled. To join the two, set "merge".')
        recognizer.rename(old, new, merge=renaming.merge)
        return People.of(recognizer)

    return await workers.change(act)


@router.delete("/people/{name:path}")
async def remove(workers: AppWorkers, name: str, removal: Annotated[Removal, Query()]) -> People:
    """Remove a person, or one photo of theirs, and list who is left."""

    def act(recognizer: Recognizer) -> People:
        person = _enrolled(recognizer, name)
        if removal.photo is not None and (person, removal.photo) not in recognizer.model.keys:
            raise HTTPException(404, f"{person} has no such photo.")
        recognizer.remove(person, removal.photo)
        return People.of(recognizer)

    return await workers.change(act)


@router.get("/photos/{id}", response_class=Jpeg)
async def photo(workers: AppWorkers, id: str) -> Response:
    """The face that the model keeps of an enrolled photo."""

    def find(recognizer: Recognizer) -> Jpeg:
        for each in recognizer.model.photos:
            if each.id == id:
                return Jpeg(jpeg(each.face.portrait()))
        raise HTTPException(404, "There is no such photo.")

    return await workers.read(find)


@router.get("/model")
async def findings(workers: AppWorkers) -> Findings:
    """The model's settings, its measured accuracy, and what looks wrong in it."""
    return await workers.read(lambda recognizer: Findings.model_validate(recognizer.report()))


def _enrolled(recognizer: Recognizer, name: str) -> str:
    name = clean_name(name)
    if name not in recognizer.people:
        raise HTTPException(404, f"{name} is not enrolled.")
    return name
