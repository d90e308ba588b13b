"""facelda evaluate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facelda.cli import options
from facelda.cli.output import counted, notice, print_json, print_records, print_table, say
from facelda.cli.progress import progress_bar

if TYPE_CHECKING:
    from facelda.experiments.evaluation import Evaluation


@click.command()
@options.source
@click.option(
    "--method",
    metavar="NAME",
    multiple=True,
    help=f"{options.METHODS_HELP} Repeat it, or say all; each is compared with the first. "
    "By default five are tried.",
)
@click.option(
    "--train-per-person",
    metavar="K",
    type=int,
    multiple=True,
    help="Photos to learn each person from; may be repeated. By default half, at most 5.",
)
@click.option(
    "--protocol",
    type=click.Choice(["random", "first", "leave-one-out"]),
    default="random",
    help="Learn from K photos at random, the first K, or all but one.",
)
@click.option(
    "--repeats", metavar="N", type=options.COUNT, default=10, help="Random splits to draw."
)
@options.seed
@options.features
@options.detector
@options.rate
@click.option("--split-identical", is_flag=True, help="Let copies of a photo fall on both sides.")
@options.jobs
@options.output_format
@options.report
def evaluate(
    source: Path,
    method: tuple[str, ...],
    train_per_person: tuple[int, ...],
    output_format: str,
    report: Path | None,
    **settings: Any,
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
            progress=progress,
            **settings,
        )
    _print(evaluation, output_format)
    for line in evaluation.notices:
        notice(line)
    if report:
        evaluation.write_report(report)
        notice(f"Wrote {report}.")


def _print(evaluation: "Evaluation", output_format: str) -> None:
    from facelda.experiments import tables

    if output_format == "json":
        print_json(evaluation.to_json())
    elif output_format == "csv":
        print_records(tables.records(evaluation))
    else:
        dataset, settings = evaluation.dataset, evaluation.dataset.settings
        say(
            f"{dataset.description}: {counted(len(dataset.people), 'person', 'people')}, "
            f"{counted(len(dataset.samples), 'photo')}; features {settings.features.name}, "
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
