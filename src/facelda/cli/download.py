"""facelda download."""

import sys

import click

from facelda.cli.output import say


@click.command()
@click.argument("what", type=click.Choice(["yunet", "deep", "orl"]))
def download(what: str) -> None:
    """Fetch the YuNet detector, the weights for deep features, or the ORL faces."""
    from facelda.io.download import download as fetch

    for path in fetch(what, progress=sys.stderr.isatty()):
        say(str(path))
