"""facelda train."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from facelda.cli import options
from facelda.cli.output import counted, notice, say
from facelda.cli.progress import progress_bar
from facelda.cli.summary import print_findings, print_new_people, size_of, warn_of_skipped
from facelda.errors import ModelFileError

if TYPE_CHECKING:
    from facelda.recognition.recognizer import Recognizer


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
@click.option(
    "--update",
    is_flag=True,
    help="Bring MODEL in step with SOURCE, and keep what was enrolled from elsewhere.",
)
def train(source: Path, output: Path, force: bool, update: bool, **settings: Any) -> None:
    """Learn the people in SOURCE, and save the model.

    SOURCE is a folder with a folder per person, a folder of named photos, or a CSV list.
    """
    from facelda.recognition.recognizer import Recognizer
    from facelda.recognition.store import Store

    if force and update:
        raise click.UsageError("Give either --update or --force.")
    Store(output).check_destination(overwrite=force or update)
    former: list[str] = []
    if update and output.exists():
        recognizer = Recognizer.load(output)
        former = recognizer.people
        _update(recognizer, source, output, settings)
    else:
        with progress_bar("Training") as progress:
            recognizer = Recognizer.train(source, progress=progress, **settings)
        with suppress(ModelFileError):  # there is none, or --force is replacing a damaged one
            former = Recognizer.load(output).people
        recognizer.save(output, overwrite=force)
        say(f"Saved {output}: {size_of(recognizer.report())}.")
    report = recognizer.report()
    known = set(former)
    print_new_people([name for name in report.people if name not in known])
    print_findings(report)
    warn_of_skipped(recognizer)
    if lost := [name for name in former if name not in report.people]:
        say(f"No longer in the model: {', '.join(lost)}.")
    if settings["features"] == "auto" and report.features == "texture":
        notice(
            "Trained on texture, as the face network is absent. Run `facelda download` (4 MB) and "
            f"`facelda refit {output} --features deep` to name far more of your everyday photos."
        )


def _update(recognizer: "Recognizer", source: Path, output: Path, settings: dict[str, Any]) -> None:
    """The model keeps its settings, except those that the command line gives."""
    from facelda.recognition.settings import Settings

    context, before = click.get_current_context(), recognizer.model
    source_of = context.get_parameter_source
    chosen = {k: v for k, v in settings.items() if source_of(k) is not ParameterSource.DEFAULT}
    rate = chosen.pop("false_accept_rate", before.false_accept_rate)
    wanted = Settings.chosen(**chosen)
    if any(getattr(wanted, name) != getattr(before.settings, name) for name in chosen):
        recognizer.refit(**chosen)
    if rate != before.false_accept_rate:
        recognizer.false_accept_rate = rate
    with progress_bar("Updating") as progress:
        updated = recognizer.update(source, progress=progress)
    if recognizer.model is before:
        say(f"{output} is up to date: {size_of(recognizer.report())}.")
        return
    recognizer.save(output)
    say(
        f"Saved {output}: {size_of(recognizer.report())}. "
        f"Added {counted(updated.added, 'photo')} and dropped {updated.dropped}."
    )


@click.command()
@options.model
@click.option("--features", metavar="NAME", help=options.FEATURES_HELP)
@click.option("--method", metavar="NAME", help=options.METHODS_HELP)
@click.option("--detector", type=options.DETECTORS, help="As for train.")
def refit(model: Path, **settings: str | None) -> None:
    """Rebuild a model from the faces stored in it. A setting that is not given stays as it is."""
    recognizer = options.load(model)
    recognizer.refit(**settings)
    recognizer.save(model)
    report = recognizer.report()
    say(f"Saved {model}: {size_of(report)}, features {report.features}.")
    print_findings(report)
