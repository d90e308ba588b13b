"""The facelda command: parses arguments and shows results.

Each command imports what it needs when it runs, so that `--help` and `identify` start fast.
"""

import io
import os
import sys

from facelda.errors import FaceldaError


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from facelda.cli.app import app

        try:
            app(prog_name="facelda")
        finally:
            sys.stdout.flush()  # here, so that a closed pipe or a full disk is handled below
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (FaceldaError, OSError, MemoryError) as error:
        from facelda.cli.output import notice

        notice(f"Error: {str(error) or 'out of memory'}")
        sys.exit(2)
