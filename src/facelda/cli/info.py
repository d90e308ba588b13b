"""facelda info."""

from dataclasses import asdict
from pathlib import Path

import click

from facelda.cli import options
from facelda.cli.output import print_csv, print_json, print_table, say
from facelda.cli.summary import print_findings, size_of


@click.command()
@options.model
@options.output_format
def info(model: Path, output_format: str) -> None:
    """Show a model's people, settings, measured accuracy and doubtful photos."""
    report = options.load(model).report()
    header = "name", "photo", "origin"
    rows = [(name, p.id, p.origin) for name, photos in report.people.items() for p in photos]
    if output_format == "json":
        print_json(asdict(report))
    elif output_format == "csv":
        print_csv(header, rows)
    else:
        print_table(header, rows)
        say()
        say(f"{model}: {size_of(report)}.")
        say(f"Method {report.method}, features {report.features}, detector {report.detector}.")
        say(f"Threshold {report.threshold:.2f}, false accept rate {report.false_accept_rate:g}.")
        print_findings(report)
