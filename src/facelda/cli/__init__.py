"""The facelda command: parses arguments and shows results.

Each command imports what it needs when it runs, so that `--help` and `identify` start fast.
"""

import io
import os
import sys

import click

from facelda.cli.app import app
from facelda.cli.output import notice, notice_skipped
from facelda.errors import MOST_LISTED, FaceldaError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            with app.make_context("facelda", sys.argv[1:]) as context:
                app.invoke(context)
        finally:
            sys.stdout.flush()  # here, so that a closed pipe or a full disk is handled below
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(2)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "facelda"
        notice(f"Error: {' '.join(error.format_message().split())} See `{command} --help`.")
        sys.exit(2)
    except (FaceldaError, OSError, MemoryError) as error:
        skipped = error.skipped if isinstance(error, FaceldaError) else ()
        for each in skipped[MOST_LISTED:]:  # the message names the first
            notice_skipped(each)
        notice(f"Error: {str(error) or 'out of memory'}")
        sys.exit(2)
