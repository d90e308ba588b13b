"""The list of commands."""

import click

from facelda.cli import (
    demo,
    download,
    evaluate,
    group,
    identify,
    info,
    people,
    reproduce,
    serve,
    train,
    watch,
)


@click.group(
    commands=[
        demo.demo,
        group.group,
        train.train,
        train.refit,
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
    ],
    context_settings={"show_default": True, "help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="facelda", message="%(prog)s %(version)s")
def app() -> None:
    """Learn to recognise people from a few photos each."""
