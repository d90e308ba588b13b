"""facelda reproduce."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from facelda.cli import options
from facelda.cli.output import notice, print_json, print_records, print_table, say
from facelda.cli.progress import progress_bar

if TYPE_CHECKING:
    from facelda.experiments.papers.findings import Reproduction


@click.command()
@click.argument("paper", type=click.Choice(["zhuang2007", "lee2014"]))
@click.option(
    "--orl",
    metavar="DIR",
    type=options.PATH,
    help="The ORL faces; by default those of `facelda download orl`.",
)
@click.option(
    "--yale", metavar="DIR", type=options.PATH, help="The Yale Face Database, for zhuang2007."
)
@click.option(
    "--india",
    metavar="DIR",
    type=options.PATH,
    help="The Indian Face Database or any SOURCE, for lee2014.",
)
@click.option(
    "--repeats", metavar="N", type=options.COUNT, default=30, help="Random splits to draw."
)
@options.seed
@click.option(
    "--recognizer/--no-recognizer",
    default=True,
    help="Add the recogniser on texture to the tables of zhuang2007.",
)
@options.jobs
@options.output_format
@options.report
@click.option(
    "--plots", metavar="DIR", type=options.PATH, help="Also save the plots there, as SVG."
)
def reproduce(
    paper: str,
    orl: Path | None,
    yale: Path | None,
    india: Path | None,
    recognizer: bool,
    output_format: str,
    report: Path | None,
    plots: Path | None,
    **settings: Any,
) -> None:
    """Rebuild a paper's tables and figures, and test its claims."""
    from facelda.experiments.papers import lee2014, zhuang2007
    from facelda.experiments.reports.page import prepare

    if report:
        prepare(report)
    option, unused = ("--india", india) if paper == "zhuang2007" else ("--yale", yale)
    if unused:
        notice(f"{paper} does not use {option}.")
    with progress_bar("Reproducing") as progress:
        if paper == "zhuang2007":
            found = zhuang2007.reproduce(
                orl, yale, recognizer=recognizer, progress=progress, **settings
            )
        else:
            found = lee2014.reproduce(orl, india, progress=progress, **settings)
    _print(found, output_format)
    for line in found.notices:
        notice(line)
    if report or plots:
        from facelda.experiments.reports.reproduction import write_plots, write_report

        for path, write in ((report, write_report), (plots, write_plots)):
            if path:
                write(found, path)
                notice(f"Wrote {path}.")


def _print(found: "Reproduction", output_format: str) -> None:
    if output_format == "json":
        print_json(found.to_json())
    elif output_format == "csv":
        print_records(found.records())
    else:
        say(f"{found.title}. Accuracy in percent; random splits: {found.repeats}.")
        for exhibit in found.tables:
            say()
            say(f"{exhibit.name}: {exhibit.caption}")
            table = exhibit.table()
            print_table(table.header, table.rows)
        say()
        for claim in found.claims:
            say(f"{claim.verdict}: {claim.statement}")
            say(f"  {claim.evidence}")
