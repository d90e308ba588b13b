"""facelda watch."""

import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facelda.cli import options
from facelda.cli.output import counted, notice, say
from facelda.cli.progress import progress_bar

if TYPE_CHECKING:
    from facelda.video.visits import Event, Visit


@click.command()
@options.model
@click.argument("video", metavar="FILE_CAMERA_OR_ADDRESS")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "json"]),
    default="table",
    help="table prints each visit as it ends, and json each event as it happens.",
)
@click.option(
    "--output",
    "-o",
    metavar="VIDEO",
    type=options.PATH,
    help="Save a copy with boxes and names as this new file.",
)
@click.option(
    "--log", metavar="FILE.csv", type=options.PATH, help="Add a row there for each visit."
)
@click.option(
    "--snapshots", metavar="DIR", type=options.PATH, help="Save each visit's best face there."
)
@click.option(
    "--snapshots-limit",
    metavar="MB",
    type=float,
    default=100,
    help="Beyond this, the oldest snapshots are deleted.",
)
@click.option(
    "--mqtt", metavar="ADDRESS", help="Publish the events to mqtt://USER@HOST/TOPIC, or mqtts://."
)
@click.option(
    "--smallest-face",
    metavar="PIXELS",
    type=options.COUNT,
    help="By default a 15th of the frame's shorter side.",
)
@options.rate_override
def watch(
    model: Path, video: str, output_format: str, false_accept_rate: float | None, **settings: Any
) -> None:
    """Name the faces in a video, before a camera or in a stream, and print each visit.

    Cameras are numbered from 0. An address is rtsp://USER@HOST/PATH, or http:// for MJPEG.
    Passwords may come from FACELDA_CAMERA_PASSWORD and FACELDA_MQTT_PASSWORD. Ctrl-C stops.
    """
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # it warns of each frame that fails
    # With them, some cameras take half a minute to open on Windows.
    os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
    from facelda.video import addresses, watching

    if addresses.is_address(str(model)):  # any other message would quote its password
        raise click.UsageError("Give the model first, and then the address.")
    recognizer, visits = options.load(model, false_accept_rate), 0

    def show(event: "Event") -> None:
        nonlocal visits
        visits += event.event == "left"
        if output_format == "json":
            _print(json.dumps(event.to_json()))
        elif event.event == "left":
            _print(_row(event.to_visit(), is_live))

    source = int(video) if video.isascii() and video.isdecimal() else video
    session = watching.watch(recognizer, source, on_event=show, **settings)
    is_live = session.video.is_live
    if is_live:
        notice(f"Watching {session.video.name}. Ctrl-C stops.")
    duration, frames, reached = session.video.duration, 0, 0.0
    with _stopping_on_signals(session.stop) as signals, session, progress_bar("Watching") as bar:
        for frame in session:
            frames, reached = frames + 1, frame.time + 1 / session.video.fps
            if is_live:
                recognizer.refresh()  # whoever is enrolled meanwhile is known at once
            elif duration:
                bar(round(reached), round(duration))
    notice(f"{counted(visits, 'visit')} in {counted(frames, 'frame')}.")
    if signals:
        sys.exit(128 + signals[0])
    if reached < 0.95 * duration - 0.5:
        notice(f"{video} ended after {reached:.1f} of {duration:.1f} seconds. It may be damaged.")


def _row(visit: "Visit", is_live: bool) -> str:
    first, last = visit.times(is_live)
    line = f"{first:>8} to {last:>8}  {visit.status:8}  {visit.score:5.2f}  {visit.name or ''}"
    return line.rstrip()


def _print(line: str) -> None:
    say(line)
    sys.stdout.flush()


@contextmanager
def _stopping_on_signals(stop: Callable[[], None]) -> Iterator[list[int]]:
    """Stop between frames, so that nothing is half written. Gives the signals received."""
    received: list[int] = []

    def handle(number: int, _: object) -> None:
        if number in received:
            raise KeyboardInterrupt
        received.append(number)
        stop()

    names = "SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"  # the last is Windows's Ctrl-Break
    numbers = [each for each in signal.Signals if each.name in names]
    # One that is ignored, as under nohup, stays ignored.
    earlier = {
        n: signal.signal(n, handle) for n in numbers if signal.getsignal(n) != signal.SIG_IGN
    }
    try:
        yield received
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
