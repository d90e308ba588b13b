"""What training found, in words."""

from typing import TYPE_CHECKING

from facelda.cli.output import counted, notice, notice_skipped, say
from facelda.errors import MOST_LISTED

if TYPE_CHECKING:
    from facelda.recognition.recognizer import Recognizer
    from facelda.recognition.report import Report


def warn_of_skipped(recognizer: "Recognizer") -> None:
    for each in recognizer.skipped:
        notice_skipped(each)
    for name in recognizer.left_out:
        notice(f"WARNING: {name} has no usable photo, and is NOT enrolled.")


def print_new_people(names: list[str]) -> None:
    """So that a folder that was misread is seen at once."""
    if names:
        more = f" and {len(names) - MOST_LISTED} more" if len(names) > MOST_LISTED else ""
        say(f"New people: {', '.join(names[:MOST_LISTED])}{more}.")


def size_of(report: "Report") -> str:
    photos = sum(map(len, report.people.values()))
    return f"{counted(len(report.people), 'person', 'people')}, {counted(photos, 'photo')}"


def print_findings(report: "Report") -> None:
    if report.accuracy is not None:
        say(f"Held-out accuracy: {report.accuracy:.1%} of {counted(report.held_out, 'photo')}.")
    else:
        say("Held-out accuracy: not measured; that takes two people, and two photos of one.")
    if report.named_rightly is not None:
        say(
            f"Named rightly at a false accept rate of {100 * report.false_accept_rate:g}%: "
            f"{report.named_rightly:.1%}."
        )
    for doubt in report.doubts:
        photo = f"{doubt.origin} ({doubt.name}, photo {doubt.photo})"
        say(f"Possibly mislabelled: {photo} {doubt.reason}.")
    for one, other in report.lookalikes:
        say(f"Possibly one person: {one} and {other} look the same; see `facelda rename --merge`.")
    for line in report.advice:
        say(f"Advice: {line}")
