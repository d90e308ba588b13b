"""facelda download."""

import sys

import click

from facelda.cli.output import say


@click.command()
@click.argument("what", type=click.Choice(["deep", "yunet", "orl"]), default="deep")
def download(what: str) -> None:
    """Fetch the face network with its detector, YuNet; or YuNet alone; or the ORL faces."""
    from facelda.io.download import download as fetch

    for path in fetch(what, progress=sys.stderr.isatty()):
        say(str(path))
