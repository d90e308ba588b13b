"""facelda reproduce."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from facelda.cli.evaluate import Jobs, Repeats, Report, Seed, print_records
from facelda.cli.options import Format, FormatOption
from facelda.cli.output import notice, print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from facelda.experiments.papers.findings import Reproduction


class Paper(StrEnum):
    zhuang2007 = "zhuang2007"
    lee2014 = "lee2014"


def reproduce(
    paper: Annotated[Paper, Argument(help="Optimized LDA, or weighted 2D-LDA.")],
    orl: Annotated[
        Path | None,
        Option(metavar="DIR", help="The ORL faces; by default those of `facelda download orl`."),
    ] = None,
    yale: Annotated[
        Path | None, Option(metavar="DIR", help="The Yale Face Database, for zhuang2007.")
    ] = None,
    india: Annotated[
        Path | None,
        Option(metavar="DIR", help="The Indian Face Database or any SOURCE, for lee2014."),
    ] = None,
    repeats: Repeats = 30,
    seed: Seed = 0,
    recognizer: Annotated[
        bool, Option(help="Add the default recogniser to the tables of zhuang2007.")
    ] = True,
    jobs: Jobs = -1,
    output_format: FormatOption = Format.table,
    report: Report = None,
    plots: Annotated[
        Path | None, Option(metavar="DIR", help="Also save the plots there, as SVG.")
    ] = None,
) -> None:
    """Rebuild a paper's tables and figures, and test its claims."""
    from facelda.experiments.papers import lee2014, zhuang2007
    from facelda.experiments.reports.page import prepare

    if report:
        prepare(report)
    option, unused = ("--india", india) if paper is Paper.zhuang2007 else ("--yale", yale)
    if unused:
        notice(f"{paper} does not use {option}.")
    with progress_bar("Reproducing") as progress:
        if paper is Paper.zhuang2007:
            found = zhuang2007.reproduce(
                orl,
                yale,
                repeats=repeats,
                seed=seed,
                recognizer=recognizer,
                n_jobs=jobs,
                progress=progress,
            )
        else:
            found = lee2014.reproduce(
                orl, india, repeats=repeats, seed=seed, n_jobs=jobs, progress=progress
            )
    _print(found, output_format)
    for line in found.notices:
        notice(line)
    if report or plots:
        from facelda.experiments.reports.reproduction import write_plots, write_report

        for path, write in ((report, write_report), (plots, write_plots)):
            if path:
                write(found, path)
                notice(f"Wrote {path}.")


def _print(found: "Reproduction", output_format: Format) -> None:
    if output_format is Format.json:
        print_json(found.to_json())
    elif output_format is Format.csv:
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
