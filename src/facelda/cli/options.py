"""Arguments that several commands share."""

from pathlib import Path

import click

# Unchecked here: the library's own errors say more than Click's would.
PATH = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(min=1)

METHODS_HELP = (
    "regularized-lda, optimized-lda, weighted-lda, fisherfaces, direct-lda, pca, "
    "weighted-2d-lda, 2d-lda or 2d-pca."
)

model = click.argument("model", type=PATH)
source = click.argument("source", type=PATH)
photos = click.argument("photos", metavar="PHOTO_OR_FOLDER...", type=PATH, nargs=-1, required=True)
output_format = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    help="How to print the result.",
)
features = click.option(
    "--features",
    type=click.Choice(["texture", "pixels", "deep"]),
    default="texture",
    help="How to describe a face; deep needs `facelda download deep`.",
)
detector = click.option(
    "--detector",
    type=click.Choice(["auto", "yunet", "haar", "none"]),
    default="auto",
    help="auto takes yunet if it is downloaded, else haar; none takes each picture whole.",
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
seed = click.option(
    "--seed",
    metavar="S",
    type=click.IntRange(min=0),
    default=0,
    help="The same seed gives the same splits.",
)
jobs = click.option(
    "--jobs", metavar="N", default=-1, help="How many processes to use; -1 is one per core."
)
report = click.option(
    "--report", metavar="FILE.html", type=PATH, help="Also write a self-contained page."
)
