"""Name the faces in a video, and send its events and visits to files, MQTT and callbacks."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Self

from facelda.errors import MissingDependencyError, ParameterError
from facelda.faces.geometry import Pixels
from facelda.io.drawing.annotate import draw_labels
from facelda.parallel import single_threaded_blas
from facelda.recognition.recognizer import Recognizer
from facelda.subspace.checks import check_number
from facelda.video.frames import VideoLike, open_video
from facelda.video.log import VisitLog
from facelda.video.recording import Recording
from facelda.video.snapshots import USUAL_MEGABYTES, Snapshots
from facelda.video.source import USUAL_FPS, Video
from facelda.video.tracker import Sighting, Tracker
from facelda.video.visits import Event, Visit

if TYPE_CHECKING:
    from facelda.video.mqtt import Publisher

PathLike = str | os.PathLike[str]
MOST_LIVE_VISITS = 10_000  # kept in memory, as a camera runs for months


@dataclass(frozen=True, eq=False)
class Frame:
    """
    Attributes:
        time: seconds into the video; for a live source, the Unix time.
        pixels: upright RGB, (height, width, 3).
        faces: largest first.
        events: those that this frame settled.
    """

    time: float
    pixels: Pixels
    faces: list[Sighting]
    events: list[Event]

    def annotated(self) -> Pixels:
        """An RGB copy with boxes and names."""
        return draw_labels(self.pixels, [(face.box, face.name) for face in self.faces])


class Watch:
    """Follow and name the faces in a video file, a camera (by number), a stream or some images.

    Iterate over it once for its frames, or `run` it. However the loop ends, open visits are ended
    and logged, and the files are finished.

    Args:
        video: an iterable gives images, or (seconds, image) pairs.
        output: a new file for the video with boxes and names.
        log: a CSV file that gains a row as each visit ends.
        snapshots: a folder for each visit's best face. It keeps `snapshots_limit` megabytes.
        mqtt: the address of a broker to publish the events to.
        on_event: called with each event as it happens.
        on_visit: called with each visit as it ends.
        fps: the rate of images that come with no times.
        smallest_face: in pixels across; by default a fifteenth of the frame's shorter side.

    Attributes:
        video: its `name`, `fps`, `duration` and whether it `is_live`.
        visits: those that have ended so far, in the order of their ending.

    Raises VideoError if the video cannot be read, or a file cannot be written.
    """

    def __init__(
        self,
        recognizer: Recognizer,
        video: VideoLike,
        *,
        output: PathLike | None = None,
        log: PathLike | None = None,
        snapshots: PathLike | None = None,
        snapshots_limit: float = USUAL_MEGABYTES,
        mqtt: str | None = None,
        on_event: Callable[[Event], object] | None = None,
        on_visit: Callable[[Visit], object] | None = None,
        fps: float = USUAL_FPS,
        smallest_face: float | None = None,
    ) -> None:
        if not isinstance(recognizer, Recognizer):
            raise ParameterError(
                "Give a Recognizer first, such as Recognizer.load('people.facelda')."
            )
        if smallest_face is not None:
            check_number("smallest_face", smallest_face, 1)
        limit = check_number("snapshots_limit", snapshots_limit, 0.1)
        output, log, snapshots = (None if p is None else Path(p) for p in (output, log, snapshots))
        if output and log and os.path.realpath(output) == os.path.realpath(log):
            raise ParameterError(f"{output} cannot be both the video and the log. Give two names.")
        self.video = open_video(video, check_number("fps", fps, 0.01, 1000))
        self.visits: list[Visit] = []
        self._recognizer, self._tracker = recognizer, Tracker(smallest_face)
        self._on_event, self._on_visit = on_event, on_visit
        self._is_stopped = False
        with ExitStack() as cleanup:
            cleanup.callback(self.video.frames.close)
            self._publisher = _publisher(mqtt, self.video) if mqtt else None
            if self._publisher:
                cleanup.callback(self._publisher.close)
            self._recording = Recording(output, self.video.fps) if output else None
            if self._recording:
                cleanup.callback(self._recording.close)
            self._snapshots = Snapshots(snapshots, limit) if snapshots else None
            self._log = VisitLog(log, self.video, bool(snapshots)) if log else None
            if self._log:
                cleanup.callback(self._log.close)
            cleanup.callback(self._end_visits)
            self._cleanup = cleanup.pop_all()

    def __iter__(self) -> Iterator[Frame]:
        with self:
            for time, pixels in self.video.frames:
                if self._is_stopped:
                    return
                if self._publisher:
                    self._publisher.set_camera(pixels is not None)
                if pixels is None:
                    self._end_visits()
                    continue
                with single_threaded_blas():  # its idle threads spin, and starve the decoder
                    faces = self._tracker.update(self._recognizer.model, time, pixels)
                frame = Frame(time, pixels, faces, self._report())
                if self._recording:
                    self._recording.write(time, frame.annotated())
                yield frame

    def run(self) -> list[Visit]:
        """Watch to the end, and return the visits."""
        for _ in self:
            pass
        return self.visits

    def stop(self) -> None:
        """End the loop at the next frame. Safe from another thread or a signal handler."""
        self._is_stopped = True
        self.video.interrupt()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _end_visits(self) -> None:
        self._tracker.finish()
        self._report()

    def _report(self) -> list[Event]:
        events = []
        for event, face in self._tracker.take_events():
            if self._snapshots:
                path = self._snapshots.save(event.visit, face, is_last=event.event == "left")
                event = replace(event, snapshot=path)
            if self._publisher:
                self._publisher.publish(event)
            events.append(event)
        ended = [event.to_visit() for event in events if event.event == "left"]
        self.visits += ended
        if self.video.is_live:
            del self.visits[:-MOST_LIVE_VISITS]
        if self._log and ended:  # before any callback, as one may raise
            self._log.add(ended)
        for event in events:
            if self._on_event:
                self._on_event(event)
            if self._on_visit and event.event == "left":
                self._on_visit(event.to_visit())
        return events


def _publisher(address: str, video: Video) -> "Publisher":
    if not find_spec("paho"):
        raise MissingDependencyError('MQTT needs the mqtt extra: pip install "facelda[mqtt]"')
    from facelda.video.mqtt import Publisher

    return Publisher(address, video.name)


watch = Watch
