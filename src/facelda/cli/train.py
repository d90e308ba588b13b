"""facelda train."""

from pathlib import Path

import click

from facelda.cli import options
from facelda.cli.findings import size_of, tell_findings, tell_skipped
from facelda.cli.output import progress_bar, say


@click.command()
@options.source
@click.option(
    "--output", "-o", metavar="MODEL", type=options.PATH, required=True, help="The file to write."
)
@click.option("--method", metavar="NAME", default="regularized-lda", help=options.METHODS_HELP)
@options.features
@options.detector
@options.rate
@click.option("--force", is_flag=True, help="Replace MODEL if it exists.")
def train(
    source: Path,
    output: Path,
    method: str,
    features: str,
    detector: str,
    false_accept_rate: float,
    force: bool,
) -> None:
    """Learn the people in SOURCE, and save the model.

    SOURCE is a folder with a folder per person, a folder of named photos, or a CSV list.
    """
    from facelda.recognition.recognizer import Recognizer
    from facelda.recognition.storage import check_destination

    check_destination(output, overwrite=force)
    with progress_bar("Training") as progress:
        recognizer = Recognizer.train(
            source,
            method=method,
            features=features,
            detector=detector,
            false_accept_rate=false_accept_rate,
            progress=progress,
        )
    recognizer.save(output, overwrite=force)
    report = recognizer.report()
    say(f"Saved {output}: {size_of(report)}.")
    tell_findings(report)
    tell_skipped(recognizer)
