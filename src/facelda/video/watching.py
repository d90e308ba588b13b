"""Watch a video: its frames with names, its visits, its log and its annotated copy."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from facelda.errors import ParameterError
from facelda.faces.geometry import Pixels
from facelda.io.drawing.annotate import draw_labels
from facelda.parallel import single_threaded_blas
from facelda.recognition.recognizer import Recognizer
from facelda.subspace.checks import check_number
from facelda.video.frames import USUAL_FPS, Recording, Video, VideoLike, open_video
from facelda.video.tracker import Sighting, Tracker
from facelda.video.visits import Visit, VisitLog


@dataclass(frozen=True, eq=False)
class Frame:
    """
    Attributes:
        time: seconds into the video; for a camera, the Unix time.
        pixels: upright RGB, (height, width, 3).
        faces: largest first.
    """

    time: float
    pixels: Pixels
    faces: list[Sighting]

    def annotated(self) -> Pixels:
        """An RGB copy with boxes and names."""
        return draw_labels(self.pixels, [(face.box, face.name) for face in self.faces])


class Watch:
    """What `watch` returns. Iterate over it once for its frames, or `run` it.

    However the loop ends, open visits are ended and logged, and the files are finished.

    Attributes:
        video: its `name`, `fps`, `duration` and whether it `is_live`.
        visits: those that have ended so far, in the order of their ending.
    """

    def __init__(
        self,
        recognizer: Recognizer,
        video: Video,
        tracker: Tracker,
        output: Path | None,
        log: Path | None,
        on_visit: Callable[[Visit], object] | None,
    ) -> None:
        self.video = video
        self.visits: list[Visit] = []
        self._recognizer, self._tracker, self._on_visit = recognizer, tracker, on_visit
        self._is_stopped = False
        with ExitStack() as cleanup:
            cleanup.callback(video.frames.close)
            self._recording = Recording(output, video.fps) if output else None
            if self._recording:
                cleanup.callback(self._recording.close)
            self._log = VisitLog(log, video) if log else None
            cleanup.callback(self._report_ended)
            cleanup.callback(tracker.finish)
            self._cleanup = cleanup.pop_all()

    def __iter__(self) -> Iterator[Frame]:
        with self:
            for time, pixels in self.video.frames:
                if self._is_stopped:
                    return
                with single_threaded_blas():  # its idle threads spin, and starve the decoder
                    faces = self._tracker.update(self._recognizer.model, time, pixels)
                frame = Frame(time, pixels, faces)
                if self._recording:
                    self._recording.write(time, frame.annotated())
                self._report_ended()
                yield frame

    def run(self) -> list[Visit]:
        """Watch to the end, and return the visits."""
        for _ in self:
            pass
        return self.visits

    def stop(self) -> None:
        """End the loop at the next frame. Safe from another thread or a signal handler."""
        self._is_stopped = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _report_ended(self) -> None:
        if not (ended := self._tracker.take_ended()):
            return
        self.visits += ended
        if self._log:  # first and all at once, as a callback may raise
            self._log.add(ended)
        if self._on_visit:
            for visit in ended:
                self._on_visit(visit)


def watch(
    recognizer: Recognizer,
    video: VideoLike,
    *,
    output: str | os.PathLike[str] | None = None,
    log: str | os.PathLike[str] | None = None,
    on_visit: Callable[[Visit], object] | None = None,
    fps: float = USUAL_FPS,
    smallest_face: float | None = None,
) -> Watch:
    """Follow and name the faces in a video file, a camera (by number) or an iterable of images.

    Args:
        output: a new file for the video with boxes and names.
        log: a CSV file that gains a row as each visit ends.
        on_visit: called with each visit as it ends.
        fps: the rate of an iterable's images; files and cameras tell their own.
        smallest_face: in pixels across; by default a fifteenth of the frame's shorter side.

    Raises VideoError if the video cannot be read, or either file cannot be written.
    """
    if not isinstance(recognizer, Recognizer):
        raise ParameterError("Give a Recognizer first, such as Recognizer.load('people.facelda').")
    if smallest_face is not None:
        check_number("smallest_face", smallest_face, 1)
    output, log = (None if path is None else Path(path) for path in (output, log))
    if output and log and os.path.realpath(output) == os.path.realpath(log):
        raise ParameterError(f"{output} cannot be both the video and the log. Give two names.")
    opened = open_video(video, check_number("fps", fps, 0.01, 1000))
    return Watch(recognizer, opened, Tracker(smallest_face), output, log, on_visit)
