"""facelda enroll, remove and rename."""

from pathlib import Path

import click

from facelda.cli import options
from facelda.cli.output import counted, say
from facelda.cli.progress import progress_bar
from facelda.cli.summary import print_findings, size_of, warn_of_skipped


@click.command()
@options.model
@click.argument("name")
@options.photos
@click.option(
    "--face",
    metavar="N",
    type=options.COUNT,
    help="In one photo of several people: which face, from 1, in the order that identify lists.",
)
def enroll(model: Path, name: str, photos: tuple[Path, ...], face: int | None) -> None:
    """Add a person, or more photos of one."""
    recognizer = options.load(model)
    with progress_bar("Enrolling") as progress:
        added = recognizer.enroll(name, photos, face=face, progress=progress)
    recognizer.save(model)
    report = recognizer.report()
    say(f"Enrolled {counted(len(added), 'photo')} of {name}. {model} has {size_of(report)}.")
    print_findings(report)
    warn_of_skipped(recognizer)


@click.command()
@options.model
@click.argument("name")
@click.option("--photo", metavar="ID", help="Remove only this photo, as `facelda info` lists it.")
def remove(model: Path, name: str, photo: str | None) -> None:
    """Remove a person, leaving nothing of them in the model."""
    recognizer = options.load(model)
    recognizer.remove(name, photo)
    recognizer.save(model)
    what = name if photo is None else f"photo {photo} of {name}"
    say(f"Removed {what}. {model} has {size_of(recognizer.report())}.")


@click.command()
@options.model
@click.argument("old")
@click.argument("new")
@click.option("--merge", is_flag=True, help="Where NEW exists, make the two one.")
def rename(model: Path, old: str, new: str, merge: bool) -> None:
    """Change a person's name."""
    recognizer = options.load(model)
    recognizer.rename(old, new, merge=merge)
    recognizer.save(model)
    say(f"Renamed {old} to {new}. {model} has {size_of(recognizer.report())}.")
