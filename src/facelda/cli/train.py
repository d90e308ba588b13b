"""facelda train."""

from pathlib import Path

import click

from facelda.cli import options
from facelda.cli.findings import size_of, tell_findings, tell_skipped
from facelda.cli.output import notice, progress_bar, say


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
    from facelda.recognition.store import Store

    Store(output).check_destination(overwrite=force)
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
    if features == "auto" and report.features == "texture":
        notice(
            "Trained on texture, as the face network is absent. Run `facelda download` (4 MB) and "
            f"`facelda refit {output} --features deep` to name 99% of everyday photos, not half."
        )


@click.command()
@options.model
@click.option("--features", metavar="NAME", help=options.FEATURES_HELP)
@click.option("--method", metavar="NAME", help=options.METHODS_HELP)
@click.option("--detector", type=options.DETECTORS, help="As for train.")
def refit(model: Path, features: str | None, method: str | None, detector: str | None) -> None:
    """Rebuild a model from the faces stored in it. A setting that is not given stays as it is."""
    from facelda.recognition.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    recognizer.refit(features=features, method=method, detector=detector)
    recognizer.save(model)
    report = recognizer.report()
    say(f"Saved {model}: {size_of(report)}, features {report.features}.")
    tell_findings(report)
