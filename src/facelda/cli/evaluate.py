"""facelda evaluate."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from facelda.cli.options import (
    METHODS_HELP,
    Detector,
    DetectorOption,
    Features,
    FeaturesOption,
    Format,
    FormatOption,
    Source,
)
from facelda.cli.output import (
    counted,
    notice,
    print_csv,
    print_json,
    print_table,
    progress_bar,
    say,
)

if TYPE_CHECKING:
    from facelda.experiments.results import Evaluation

Repeats = Annotated[int, Option(metavar="N", min=1, help="How many random splits to draw.")]
Seed = Annotated[int, Option(metavar="S", min=0, help="The same seed gives the same splits.")]
Jobs = Annotated[int, Option(metavar="N", help="How many processes to use; -1 is one per core.")]
Report = Annotated[
    Path | None,
    Option(metavar="FILE.html", help="Also write a self-contained page.", readable=False),
]


class Protocol(StrEnum):
    random = "random"
    first = "first"
    leave_one_out = "leave-one-out"


def evaluate(
    source: Source,
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help=f"{METHODS_HELP} Repeat it, or say all; each is compared with the first. "
            "By default five are tried.",
        ),
    ] = None,
    train_per_person: Annotated[
        list[int] | None,
        Option(
            metavar="K",
            help="Photos to learn each person from; may be repeated. By default half, at most 5.",
        ),
    ] = None,
    protocol: Annotated[
        Protocol, Option(help="Learn from K photos at random, the first K, or all but one.")
    ] = Protocol.random,
    repeats: Repeats = 10,
    seed: Seed = 0,
    features: FeaturesOption = Features.texture,
    detector: DetectorOption = Detector.auto,
    false_accept_rate: Annotated[
        float, Option(metavar="RATE", help="The share of strangers let in, for the open-set rate.")
    ] = 0.01,
    split_identical: Annotated[
        bool, Option("--split-identical", help="Let copies of a photo fall on both sides.")
    ] = False,
    jobs: Jobs = -1,
    output_format: FormatOption = Format.table,
    report: Report = None,
) -> None:
    """Compare methods on the people in SOURCE, all on the same splits."""
    from facelda.experiments import evaluation as experiment
    from facelda.experiments.reports.page import prepare

    if report:
        prepare(report)
    with progress_bar("Evaluating") as progress:
        evaluation = experiment.evaluate(
            source,
            methods=method or experiment.DEFAULT_METHODS,
            train_per_person=train_per_person or None,
            protocol=protocol.value,
            repeats=repeats,
            seed=seed,
            features=features.value,
            detector=detector.value,
            false_accept_rate=false_accept_rate,
            split_identical=split_identical,
            n_jobs=jobs,
            progress=progress,
        )
    _print(evaluation, output_format)
    for line in evaluation.notices:
        notice(line)
    if report:
        evaluation.write_report(report)
        notice(f"Wrote {report}.")


def print_records(records: list[dict[str, object]]) -> None:
    print_csv(list(records[0]), [list(record.values()) for record in records])


def _print(evaluation: "Evaluation", output_format: Format) -> None:
    from facelda.experiments import tables

    if output_format is Format.json:
        print_json(evaluation.to_json())
    elif output_format is Format.csv:
        print_records(tables.records(evaluation))
    else:
        dataset, settings = evaluation.dataset, evaluation.dataset.settings
        say(
            f"{dataset.description}: {counted(len(dataset.people), 'person', 'people')}, "
            f"{counted(len(dataset.samples), 'photo')}; features {settings.features}, "
            f"detector {settings.detector}."
        )
        for k in evaluation.splits:
            say()
            say(tables.heading(evaluation, k))
            table = tables.summary(tables.results_at(evaluation, k))
            print_table(table.header, table.rows)
        say()
        say(
            f"Open-set: named rightly with {100 * evaluation.false_accept_rate:g}% of strangers "
            "let in, by the method's own score and by a model's."
        )
