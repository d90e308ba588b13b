"""The route that shows what an enrolment could store of a photo, before anything is stored."""

from base64 import b64encode

import numpy as np
from fastapi import APIRouter

from facelda.faces.face import Face
from facelda.io.images.jpeg import jpeg
from facelda.recognition import pipeline
from facelda.recognition.photos import Photo
from facelda.recognition.probes import Probe, as_enrolled
from facelda.recognition.recognizer import Recognizer
from facelda.subspace.neighbours import unit_rows
from facelda.web.schemas import Offer, Offers
from facelda.web.uploads import FILE, Uploaded, documented
from facelda.web.workers import AppWorkers

# A pose held for a few seconds drifts about twice as far as the frames of one burst.
POSE_DRIFT = 2

router = APIRouter(tags=["People"])


@router.post("/faces", openapi_extra=documented(photo=FILE, bare=True))
async def faces(workers: AppWorkers, upload: Uploaded) -> Offers:
    """The faces in one photo, each as it would be enrolled. Nothing is kept."""
    (photo,) = upload.exactly(1)

    def ask(recognizer: Recognizer) -> Offers:
        found = pipeline.searched_faces(recognizer.model, pipeline.read_numbered(photo, 1))
        return Offers(faces=[_offer(recognizer, face) for face in found])

    return await workers.read(ask)


def _offer(recognizer: Recognizer, face: Face) -> Offer:
    model, probe = recognizer.model, Probe.of(face)
    descriptor = model.settings.features.aligned
    sample = as_enrolled([probe], descriptor)
    return Offer(
        name=pipeline.matches(model, [probe], top=1)[0].name,
        box=face.box,
        id=Photo.of("", "", face).id,
        portrait=b64encode(jpeg(face.portrait())).decode(),
        embedding=unit_rows(sample.rows)[0].astype(float).round(6).tolist(),
        same_person=-np.expm1(-sample.levels[0]),  # the inverse of `log_cosine`
        tells_apart=model.settings.features.is_network,
        same_pose=1 - POSE_DRIFT * (1 - descriptor.tuning.burst_cosine),
    )
