"""facelda demo."""

from pathlib import Path

import click

from facelda.cli import options
from facelda.cli.output import print_table, say
from facelda.cli.progress import progress_bar
from facelda.cli.summary import size_of


@click.command()
@click.option(
    "--output",
    "-o",
    metavar="DIR",
    type=options.PATH,
    default="facelda-demo",
    help="Where to write the page.",
)
def demo(output: Path) -> None:
    """Learn some real faces, identify new photos and strangers, and write a page. Offline."""
    from facelda.experiments.demo import run_demo

    with progress_bar("Training") as progress:
        result = run_demo(progress)
    page = output / "index.html"
    result.write_report(page)
    print_table(
        ["photo", "truth", "answer", "nearest", "score", "verdict"],
        [
            [
                f"{probe.path.parent.name}/{probe.path.name}",
                probe.name or "stranger",
                probe.match.name or "stranger",
                probe.match.nearest,
                f"{probe.match.score:.2f}",
                "right" if probe.is_right else "WRONG",
            ]
            for probe in result.held_out + result.strangers
        ],
    )
    say()
    say(f"Enrolled from the ORL faces: {size_of(result.recognizer.report())}.")
    held_out = len(result.held_out)
    say(f"Held-out photos nearest to the right person: {result.nearest_right} of {held_out}.")
    say(f"Held-out photos named rightly: {result.named} of {held_out}.")
    say(f"Strangers turned away: {result.rejected} of {len(result.strangers)}.")
    say(f"See the matches and the basis images in {page}")
