"""The route for a camera's frames, whose evidence is pooled as `facelda watch` pools it."""

import asyncio
from dataclasses import dataclass, field
from time import monotonic
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request

from facelda.recognition.recognizer import Recognizer
from facelda.video.tracker import Tracker
from facelda.web.schemas import Tracked, TrackedFace
from facelda.web.uploads import FILE, Uploaded, documented
from facelda.web.workers import AppWorkers

IDLE_SECONDS = 10

router = APIRouter(tags=["Photos"])


@dataclass
class _Stream:
    expiry: asyncio.TimerHandle
    tracker: Tracker = field(default_factory=Tracker)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Streams:
    """A stream begins with its first frame, and is forgotten soon after its last."""

    def __init__(self) -> None:
        self._open: dict[str, _Stream] = {}

    def continued(self, key: str) -> _Stream:
        expiry = asyncio.get_running_loop().call_later(IDLE_SECONDS, self._open.pop, key)
        if stream := self._open.get(key):
            stream.expiry.cancel()
            stream.expiry = expiry
        else:
            stream = self._open[key] = _Stream(expiry)
        return stream


@router.post("/track/{stream}", openapi_extra=documented(photo=FILE, bare=True))
async def track(
    request: Request,
    workers: AppWorkers,
    upload: Uploaded,
    stream: Annotated[str, Path(description="Any word, the same for all of one camera's frames.")],
    time: Annotated[
        float | None,
        Query(ge=0, le=1e12, description="When it was taken, in seconds; by default, now."),
    ] = None,
) -> Tracked:
    """Name the faces in a camera's next frame. Names are steady, and no single frame earns one."""
    (frame,) = upload.exactly(1)
    streams: Streams = request.app.state.streams
    own, taken = streams.continued(stream), monotonic() if time is None else time

    def ask(recognizer: Recognizer) -> Tracked:
        faces = own.tracker.update(recognizer.model, taken, frame)
        own.tracker.take_events()  # nobody is told of them, so they must not pile up
        return Tracked(faces=[TrackedFace(name=f.name, box=f.box, visit=f.visit) for f in faces])

    async with own.turn:
        return await workers.read(ask)
