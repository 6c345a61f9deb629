"""The command line, which only parses and prints."""

import gc
import io
import sys

from migrator.cli.app import app
from migrator.cli.terminal import complain
from migrator.results import Result


def main() -> None:
    # Token tables are many small objects with no cycles, which the collector would walk again and again.
    gc.set_threshold(50_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tokmig")
    except Exception as error:
        complain(Result.of_error("tokmig", error).message)
        sys.exit(2)
