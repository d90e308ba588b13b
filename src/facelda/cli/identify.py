"""facelda identify and verify."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from facelda.cli.options import Format, FormatOption, Model, Photos, RateOverride
from facelda.cli.output import notice, print_csv, print_json, print_table, progress_bar, say
from facelda.errors import ImageError, SourceError

if TYPE_CHECKING:
    from facelda.recognition.matches import Match
    from facelda.recognition.recognizer import Recognizer


@dataclass
class Result:
    path: Path
    matches: list["Match"]
    error: str | None = None


def load(model: Path, false_accept_rate: float | None) -> "Recognizer":
    from facelda.recognition.recognizer import Recognizer

    recognizer = Recognizer.load(model)
    if false_accept_rate is not None:
        recognizer.false_accept_rate = false_accept_rate
    return recognizer


def identify(
    model: Model,
    photos: Photos,
    output_format: FormatOption = Format.table,
    top: Annotated[int, Option(metavar="N", min=1, help="How many candidates to list.")] = 3,
    annotate: Annotated[
        Path | None, Option(metavar="DIR", help="Save copies with boxes and names in this folder.")
    ] = None,
    false_accept_rate: RateOverride = None,
) -> None:
    """Name the faces in photos. Exits 2, after the rest, if a photo is unreadable."""
    from facelda.imaging.listing import list_photos

    recognizer = load(model, false_accept_rate)
    paths = list_photos(photos, on_skip=lambda each: notice(f"Skipped {each.path}: {each.reason}."))
    if not paths:
        raise SourceError(
            f"No photos in {', '.join(map(str, photos))}. Give photos, or their folder."
        )
    results = []
    with progress_bar("Identifying") as progress:
        answers = recognizer.identify_many(paths, top=top, errors="yield")
        for path, answer in zip(paths, answers, strict=True):
            if isinstance(answer, ImageError):
                results.append(Result(path, [], str(answer)))
            else:
                results.append(Result(path, answer))
            progress(len(results), len(paths))
    _print(results, output_format)
    problems = [result.error for result in results if result.error]
    if annotate is not None:
        problems += _annotate([result for result in results if not result.error], annotate)
    for problem in problems:
        notice(f"Error: {problem}")
    if problems:
        raise Exit(2)


def _print(results: list[Result], output_format: Format) -> None:
    if output_format is Format.json:
        print_json(
            [
                {"path": str(r.path), "faces": [m.to_json() for m in r.matches], "error": r.error}
                for r in results
            ]
        )
        return
    header = ["path", "status", "name", "nearest", "score", "x", "y", "width", "height", "others"]
    rows = [row for result in results for row in _rows(result, len(header))]
    (print_csv if output_format is Format.csv else print_table)(header, rows)


def _rows(result: Result, columns: int) -> Iterator[list[object]]:
    """The status has a column of its own, so that no name can pass for it."""
    if not result.matches:
        yield [
            str(result.path),
            "unreadable" if result.error else "no face",
            *[None] * (columns - 2),
        ]
    for match in result.matches:
        status = "stranger" if match.name is None else "known"
        others = ", ".join(f"{name} ({score:.2f})" for name, score in match.candidates[1:])
        score = round(match.score, 2)
        yield [str(result.path), status, match.name, match.nearest, score, *match.box, others]


def _annotate(results: list[Result], folder: Path) -> list[str]:
    """Save the copies, and return what went wrong."""
    from facelda.imaging.annotate import save_annotated

    problems = []
    with progress_bar("Annotating") as progress:
        for done, result in enumerate(results, 1):
            labels = [(match.box, match.name) for match in result.matches]
            try:
                save_annotated(result.path, labels, folder, result.path)
            except ImageError as error:
                problems.append(str(error))
            progress(done, len(results))
    return problems


def verify(
    model: Model,
    photo: Annotated[Path, Argument(metavar="PHOTO", readable=False)],
    other: Annotated[Path, Argument(metavar="PHOTO", readable=False)],
    false_accept_rate: RateOverride = None,
) -> None:
    """Say whether two photos show one person. Exits 0 if so, and 1 if not."""
    recognizer = load(model, false_accept_rate)
    result = recognizer.verify(photo, other)
    verdict = "same person" if result.same else "different people"
    say(f"{verdict} (score {result.score:.2f}, threshold {recognizer.threshold:.2f})")
    raise Exit(0 if result.same else 1)
