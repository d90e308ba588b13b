"""Arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Features(StrEnum):
    texture = "texture"
    pixels = "pixels"
    deep = "deep"


class Detector(StrEnum):
    auto = "auto"
    yunet = "yunet"
    haar = "haar"
    none = "none"


METHODS_HELP = (
    "regularized-lda, optimized-lda, weighted-lda, fisherfaces, direct-lda, pca, "
    "weighted-2d-lda, 2d-lda or 2d-pca."
)

Model = Annotated[Path, Argument(metavar="MODEL", help="A model file.", readable=False)]
Source = Annotated[
    Path,
    Argument(
        metavar="SOURCE",
        help="A folder with a folder per person, a folder of named photos, or a CSV list.",
        readable=False,
    ),
]
Photos = Annotated[
    list[Path],
    Argument(
        metavar="PHOTO_OR_FOLDER...", help="Folders are searched to any depth.", readable=False
    ),
]
FormatOption = Annotated[Format, Option("--format", help="How to print the result.")]
FeaturesOption = Annotated[
    Features, Option(help="How to describe a face; deep needs `facelda download deep`.")
]
DetectorOption = Annotated[
    Detector,
    Option(help="auto takes yunet if it is downloaded, else haar; none takes each picture whole."),
]
RateOverride = Annotated[
    float | None,
    Option(
        "--false-accept-rate",
        metavar="RATE",
        help="The share of strangers that may be accepted, in place of the model's.",
    ),
]
