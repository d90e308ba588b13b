"""facelda identify and verify."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from facelda.cli import options
from facelda.cli.output import notice, print_csv, print_json, print_table, say
from facelda.cli.progress import progress_bar
from facelda.errors import ImageError

if TYPE_CHECKING:
    from facelda.recognition.matches import Match
    from facelda.recognition.recognizer import Recognizer


@dataclass
class Result:
    path: Path
    matches: list["Match"]
    error: str | None = None


@click.command()
@options.model
@options.photos
@options.output_format
@click.option(
    "--top", metavar="N", type=options.COUNT, default=3, help="How many candidates to list."
)
@click.option(
    "--annotate", metavar="DIR", type=options.PATH, help="Save copies with boxes and names there."
)
@click.option(
    "--sort",
    metavar="DIR",
    type=options.PATH,
    help="Link or copy each photo into a folder there for each person named in it.",
)
@options.smallest_face
@options.rate_override
def identify(
    model: Path,
    photos: tuple[Path, ...],
    output_format: str,
    top: int,
    annotate: Path | None,
    sort: Path | None,
    smallest_face: int | None,
    false_accept_rate: float | None,
) -> None:
    """Name the faces in photos. Exits 2, after the rest, if a photo is unreadable."""
    recognizer = options.load(model, false_accept_rate)
    paths = options.photos_in(photos, but=sort)
    results = []
    with progress_bar("Identifying") as progress:
        answers = recognizer.identify_many(
            paths, top=top, smallest_face=smallest_face, errors="yield"
        )
        for path, answer in zip(paths, answers, strict=True):
            if isinstance(answer, ImageError):
                results.append(Result(path, [], str(answer)))
            else:
                results.append(Result(path, answer))
            progress(len(results), len(paths))
    _print(results, output_format)
    problems = [result.error for result in results if result.error]
    for folder in filter(None, (annotate, sort)):
        _keep_out_of_training(folder, recognizer)
    if annotate is not None:
        problems += _annotate([result for result in results if not result.error], annotate)
    if sort is not None:
        problems += _sort(results, sort, recognizer.people)
    for problem in problems:
        notice(f"Error: {problem}")
    if problems:
        sys.exit(2)


def _print(results: list[Result], output_format: str) -> None:
    if output_format == "json":
        print_json(
            [
                {"path": str(r.path), "faces": [m.to_json() for m in r.matches], "error": r.error}
                for r in results
            ]
        )
        return
    header = ["path", "status", "name", "nearest", "score", "x", "y", "width", "height", "others"]
    rows = [row for result in results for row in _rows(result, len(header))]
    (print_csv if output_format == "csv" else print_table)(header, rows)


def _rows(result: Result, columns: int) -> Iterator[list[object]]:
    """The status has a column of its own, so that no name can pass for it."""
    if not result.matches:
        status = "unreadable" if result.error else "no face"
        yield [str(result.path), status, *[None] * (columns - 2)]
    for match in result.matches:
        status = "stranger" if match.name is None else "known"
        others = ", ".join(f"{name} ({score:.2f})" for name, score in match.candidates[1:])
        score = round(match.score, 2)
        yield [str(result.path), status, match.name, match.nearest, score, *match.box, others]


def _keep_out_of_training(folder: Path, recognizer: "Recognizer") -> None:
    """A new folder among the model's own photos would be taken for one more person."""
    sources = {Path(photo.file.source) for photo in recognizer.model.photos if photo.file}
    if sources & set(folder.resolve().parents) and not folder.exists():
        from facelda.io.files import private_folder
        from facelda.io.sources.litter import COPIES_MARK

        with suppress(OSError):  # writing the copies will tell the fault
            private_folder(folder)
            (folder / COPIES_MARK).touch()


def _annotate(results: list[Result], folder: Path) -> list[str]:
    """Save the copies, and return what went wrong."""
    from facelda.io.drawing.annotate import save_annotated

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


def _sort(results: list[Result], folder: Path, people: list[str]) -> list[str]:
    """File the photos, and return what went wrong."""
    from facelda.io.files import folder_name, link_or_copy, private_folder

    problems = []
    with progress_bar("Sorting") as progress:
        for done, result in enumerate(results, 1):
            for name in {match.name for match in result.matches if match.name}:
                own = folder / folder_name(name, people)
                try:
                    for each in (folder, own):
                        private_folder(each)
                    link_or_copy(result.path, own)
                except OSError as error:
                    problems.append(f"Cannot put {result.path} in {own}: {error.strerror}.")
            progress(done, len(results))
    return problems


@click.command()
@options.model
@click.argument("photo", type=options.PATH)
@click.argument("other", metavar="PHOTO", type=options.PATH)
@options.rate_override
def verify(model: Path, photo: Path, other: Path, false_accept_rate: float | None) -> None:
    """Say whether two photos show one person. Exits 0 if so, and 1 if not."""
    recognizer = options.load(model, false_accept_rate)
    result = recognizer.verify(photo, other)
    verdict = "same person" if result.same else "different people"
    say(f"{verdict} (score {result.score:.2f}, threshold {recognizer.threshold:.2f})")
    sys.exit(0 if result.same else 1)
