"""The command line, which only parses and prints."""

import io
import os
import sys

from migrator.errors import TokmigError, from_os_error


def main() -> None:
    from migrator.cli.app import app
    from migrator.cli.printing import complain

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tokmig")
    except TokmigError as error:
        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
    except OSError as error:
        complain(str(from_os_error(error)))
        sys.exit(2)
