"""facelda download."""

import sys
from enum import StrEnum
from typing import Annotated

from typer import Argument

from facelda.cli.output import say


class Download(StrEnum):
    yunet = "yunet"
    deep = "deep"
    orl = "orl"


def download(
    what: Annotated[
        Download,
        Argument(help="The YuNet detector, the weights for deep features, or the ORL faces."),
    ],
) -> None:
    """Fetch weights or faces. No other command fetches anything."""
    from facelda.imaging.download import download as fetch

    for path in fetch(what.value, progress=sys.stderr.isatty()):
        say(str(path))
