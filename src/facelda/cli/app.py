"""The list of commands."""

from typing import Annotated

import typer

from facelda.cli import (
    demo,
    download,
    evaluate,
    identify,
    info,
    people,
    reproduce,
    serve,
    train,
    watch,
)

app = typer.Typer(
    help="Learn to recognise people from a few photos each.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"facelda {version('facelda')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None: ...


for command in (
    demo.demo,
    train.train,
    identify.identify,
    identify.verify,
    people.enroll,
    people.remove,
    people.rename,
    info.info,
    evaluate.evaluate,
    reproduce.reproduce,
    watch.watch,
    serve.serve,
    download.download,
):
    app.command()(command)
