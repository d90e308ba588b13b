"""The routes that look at photos, and keep nothing of them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from facelda.recognition.recognizer import DEFAULT_TOP, Recognizer
from facelda.web import pictures
from facelda.web.schemas import Face, Identified, Verified
from facelda.web.uploads import FILE, Uploaded, documented
from facelda.web.workers import AppWorkers

router = APIRouter(tags=["Photos"])


@router.post("/identify", openapi_extra=documented(photo=FILE, bare=True))
async def identify(
    workers: AppWorkers,
    upload: Uploaded,
    top: Annotated[int, Query(ge=1, description="How many candidates to list.")] = DEFAULT_TOP,
) -> Identified:
    """Name the faces in one photo."""
    (photo,) = upload.exactly(1)

    def ask(recognizer: Recognizer) -> Identified:
        faces = [Face.model_validate(m.to_json()) for m in recognizer.identify(photo, top=top)]
        return Identified(faces=faces, threshold=recognizer.threshold)

    return await workers.read(ask)


@router.post("/verify", openapi_extra=documented(photo=FILE, other=FILE))
async def verify(workers: AppWorkers, upload: Uploaded) -> Verified:
    """Say whether the largest faces of two photos are one person, who need not be enrolled."""
    photo, other = upload.exactly(2)

    def ask(recognizer: Recognizer) -> Verified:
        result = recognizer.verify(photo, other)
        return Verified(same=result.same, score=result.score, threshold=recognizer.threshold)

    return await workers.read(ask)


@router.post(
    "/preview", openapi_extra=documented(photo=FILE, bare=True), response_class=pictures.Jpeg
)
async def preview(
    workers: AppWorkers,
    upload: Uploaded,
    side: Annotated[int, Query(ge=16, le=4096, description="The longest side, at most.")] = 1280,
) -> Response:
    """The photo as an upright JPEG. `Photo-Size: WIDTHxHEIGHT` is the size that boxes refer to."""
    (photo,) = upload.exactly(1)
    jpeg, (width, height) = await workers.read(lambda _: pictures.preview(photo, side))
    return pictures.Jpeg(jpeg, headers={"Photo-Size": f"{width}x{height}"})
