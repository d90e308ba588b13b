"""Arguments that several commands share, and the models and photos that they stand for."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facelda.cli.output import notice_skipped
from facelda.errors import SourceError

if TYPE_CHECKING:
    from facelda.recognition.recognizer import Recognizer


class _UserPath(click.Path):
    """Windows's shells leave ~ to the program."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        path = Path(value)
        return path.expanduser() if path.parts[:1] == ("~",) else path


def _expanded(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> tuple[Path, ...]:
    from facelda.io.sources.listing import expand_wildcards

    return tuple(match for path in paths for match in expand_wildcards(path))


PATH = _UserPath()  # unchecked: the library's own errors say more than Click's would
COUNT = click.IntRange(min=1)

METHODS_HELP = (
    "regularized-lda, optimized-lda, weighted-lda, fisherfaces, direct-lda, pca, "
    "weighted-2d-lda, 2d-lda or 2d-pca."
)

model = click.argument("model", type=PATH)
source = click.argument("source", type=PATH)
photos = click.argument(
    "photos", metavar="PHOTO_OR_FOLDER...", type=PATH, nargs=-1, required=True, callback=_expanded
)
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="How to print the result.",
)
FEATURES_HELP = "deep (the face network), texture, pixels, or your own FILE.onnx."
DETECTORS = click.Choice(["auto", "yunet", "haar", "none"])

features = click.option(
    "--features",
    metavar="NAME",
    default="auto",
    help=f"{FEATURES_HELP} auto takes deep once `facelda download` has run, and else texture.",
)
detector = click.option(
    "--detector",
    type=DETECTORS,
    default="auto",
    help="auto takes yunet if it is downloaded, else haar; with none, each picture is one face.",
)
rate = click.option(
    "--false-accept-rate",
    metavar="RATE",
    default=0.01,
    help="The share of strangers' faces that may get a name.",
)
rate_override = click.option(
    "--false-accept-rate",
    metavar="RATE",
    type=float,
    help="The share of strangers that may be accepted, in place of the model's.",
)
smallest_face = click.option(
    "--smallest-face",
    metavar="PIXELS",
    type=COUNT,
    help="By default 24, or an 80th of the photo's longer side if that is more.",
)
seed = click.option(
    "--seed",
    metavar="S",
    type=click.IntRange(min=0),
    default=0,
    help="The same seed gives the same splits.",
)
jobs = click.option(
    "--jobs",
    "n_jobs",
    metavar="N",
    default=-1,
    help="How many processes to use; -1 is one per core.",
)
report = click.option(
    "--report", metavar="FILE.html", type=PATH, help="Also write a self-contained page."
)


def load(path: Path, false_accept_rate: float | None = None) -> "Recognizer":
    gc.disable()  # importing makes many objects and no garbage
    from facelda.recognition.recognizer import Recognizer

    gc.freeze()
    gc.enable()
    recognizer = Recognizer.load(path)
    if false_accept_rate is not None:
        recognizer.false_accept_rate = false_accept_rate
    return recognizer


def photos_in(given: tuple[Path, ...], but: Path | None = None) -> list[Path]:
    """The photos that the arguments stand for, without any in the folder `but`."""
    from facelda.io.sources.listing import list_photos

    paths = list_photos(given, on_skip=notice_skipped, but=but)
    if not paths:
        raise SourceError(
            f"No photos in {', '.join(map(str, given))}. Give photos, or their folder."
        )
    return paths
