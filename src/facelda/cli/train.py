"""facelda train."""

from pathlib import Path
from typing import Annotated

from typer import Option

from facelda.cli.findings import size_of, tell_findings, tell_skipped
from facelda.cli.options import (
    METHODS_HELP,
    Detector,
    DetectorOption,
    Features,
    FeaturesOption,
    Source,
)
from facelda.cli.output import progress_bar, say


def train(
    source: Source,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="MODEL", help="The model file to write.", readable=False),
    ],
    method: Annotated[str, Option(metavar="NAME", help=METHODS_HELP)] = "regularized-lda",
    features: FeaturesOption = Features.texture,
    detector: DetectorOption = Detector.auto,
    false_accept_rate: Annotated[
        float, Option(metavar="RATE", help="The share of strangers' faces that may get a name.")
    ] = 0.01,
    force: Annotated[bool, Option("--force", help="Replace MODEL if it exists.")] = False,
) -> None:
    """Learn the people in SOURCE, and save the model."""
    from facelda.recognition.recognizer import Recognizer
    from facelda.recognition.storage import check_destination

    check_destination(output, overwrite=force)
    with progress_bar("Training") as progress:
        recognizer = Recognizer.train(
            source,
            method=method,
            features=features.value,
            detector=detector.value,
            false_accept_rate=false_accept_rate,
            progress=progress,
        )
    recognizer.save(output, overwrite=force)
    report = recognizer.report()
    say(f"Saved {output}: {size_of(report)}.")
    tell_findings(report)
    tell_skipped(recognizer)
