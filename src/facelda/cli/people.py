"""facelda enroll, remove and rename."""

from typing import Annotated

from typer import Argument, Option

from facelda.cli.findings import size_of, tell_findings, tell_skipped
from facelda.cli.options import Model, Photos
from facelda.cli.output import counted, progress_bar, say

Name = Annotated[str, Argument(metavar="NAME", help="The person.")]


def enroll(model: Model, name: Name, photos: Photos) -> None:
    """Add a person, or more photos of one."""
    from facelda.recognition.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    with progress_bar("Enrolling") as progress:
        added = recognizer.enroll(name, photos, progress=progress)
    recognizer.save(model)
    report = recognizer.report()
    say(f"Enrolled {counted(len(added), 'photo')} of {name}. {model} has {size_of(report)}.")
    tell_findings(report)
    tell_skipped(recognizer)


def remove(
    model: Model,
    name: Name,
    photo: Annotated[
        str | None, Option(metavar="ID", help="Remove only this photo, as `facelda info` lists it.")
    ] = None,
) -> None:
    """Remove a person, leaving nothing of them in the model."""
    from facelda.recognition.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    recognizer.remove(name, photo)
    recognizer.save(model)
    what = name if photo is None else f"photo {photo} of {name}"
    say(f"Removed {what}. {model} has {size_of(recognizer.report())}.")


def rename(
    model: Model,
    old: Annotated[str, Argument(metavar="OLD", help="The name now.")],
    new: Annotated[str, Argument(metavar="NEW", help="The name to be.")],
    merge: Annotated[bool, Option("--merge", help="Where NEW exists, make the two one.")] = False,
) -> None:
    """Change a person's name."""
    from facelda.recognition.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    recognizer.rename(old, new, merge=merge)
    recognizer.save(model)
    say(f"Renamed {old} to {new}. {model} has {size_of(recognizer.report())}.")
