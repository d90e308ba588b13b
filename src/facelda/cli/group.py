"""facelda group."""

import io
import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from facelda.cli import options
from facelda.cli.output import (
    counted,
    notice,
    notice_skipped,
    print_csv,
    print_json,
    print_table,
    write_csv,
)
from facelda.cli.progress import progress_bar
from facelda.errors import ParameterError, SourceError
from facelda.io.names import CSV_ENCODING

if TYPE_CHECKING:
    from facelda.recognition.grouping.crops import Crop

COLUMNS = ("path", "group", "x", "y", "width", "height", "crop")


@click.command()
@options.photos
@click.option(
    "--output",
    "-o",
    metavar="DIR",
    type=options.PATH,
    required=True,
    help="A new folder, or one from an earlier run.",
)
@click.option("--model", metavar="MODEL", type=options.PATH, help="Name the groups of its people.")
@options.output_format
@options.smallest_face
def group(
    photos: tuple[Path, ...],
    output: Path,
    model: Path | None,
    output_format: str,
    smallest_face: int | None,
) -> None:
    """Group the faces in unlabelled photos by person, as a folder of crops for each.

    Rename the folders that you care for, and run `facelda train DIR`. A later run reads only new
    photos, and keeps your names and moves.
    """
    from facelda.experiments.reports.groups import write_groups
    from facelda.io.sources.listing import is_same_file
    from facelda.recognition.grouping.collection import opened
    from facelda.recognition.grouping.reading import network_settings

    network_settings()
    enrolled = options.load(model).model if model else None
    given = {os.path.realpath(path): str(path) for path in options.photos_in(photos, but=output)}
    folders = {folder for path in given for folder in Path(path).parents}
    if any(is_same_file(folder, output) for folder in folders):
        raise SourceError(f"The photos must lie outside '{output}'. Give another folder to -o.")
    errors = {}
    with opened(output) as collection:
        unread = collection.unread(list(given), [Path(os.path.realpath(path)) for path in photos])
        with progress_bar("Reading") as progress:
            for skipped in collection.read(unread, smallest_face, progress):
                errors[skipped.path] = skipped.reason
                notice_skipped(replace(skipped, path=given[skipped.path]))
        if len(errors) == len(given):
            raise SourceError("None of the photos can be read.")
        with progress_bar("Grouping") as progress:
            crops = collection.arrange(enrolled, progress)
        groups, ungrouped = _by_group(crops)
        _write_table(output, crops)
        write_groups(output, groups, ungrouped)

    if output_format == "csv":
        print_csv(COLUMNS, _rows(crops, given))
    elif output_format == "json":
        _print_photos(crops, given, errors)
    else:
        print_table(["group", "faces"], [(name, len(each)) for name, each in groups.items()])
    advice = f" Rename the folders that you care for, and run `facelda train {output} -o MODEL`."
    notice(
        f"Read {counted(len(unread) - len(errors), 'new photo')}. {output} has "
        f"{counted(len(groups), 'group')}, and {counted(len(ungrouped), 'face')} in no group."
        + (advice if groups else "")
    )


def _by_group(crops: list["Crop"]) -> tuple[dict[str, list["Crop"]], list["Crop"]]:
    """The groups, largest first, and the crops in none."""
    from facelda.io.sources.listing import natural_key

    groups = defaultdict(list)
    for crop in crops:
        if crop.path:
            groups[crop.group or ""].append(crop)
    ungrouped = groups.pop("", [])
    order = sorted(groups, key=lambda name: (-len(groups[name]), natural_key(name)))
    return {name: groups[name] for name in order}, ungrouped


def _rows(crops: list["Crop"], given: dict[str, str]) -> list[list[object]]:
    return [
        [given.get(str(c.face.photo), c.face.photo), c.group, *c.face.box, c.path] for c in crops
    ]


def _print_photos(crops: list["Crop"], given: dict[str, str], errors: dict[str, str]) -> None:
    faces: dict[str, list[object]] = {path: [] for path in given}
    for crop in crops:
        face = {"group": crop.group, "box": crop.face.box, "crop": crop.path}
        faces.setdefault(str(crop.face.photo), []).append(face)
    print_json(
        [
            {"path": given.get(p, p), "faces": own, "error": errors.get(p)}
            for p, own in faces.items()
        ]
    )


def _write_table(folder: Path, crops: list["Crop"]) -> None:
    from facelda.io.files import replace_file
    from facelda.io.sources.grouped import TABLE

    text = io.StringIO()
    write_csv(text, COLUMNS, _rows(crops, {}))
    try:
        replace_file(folder / TABLE, text.getvalue().encode(CSV_ENCODING))
    except OSError as error:
        raise ParameterError(
            f"Cannot write {folder / TABLE}: {error.strerror}. The groups are kept; run it again."
        ) from error
