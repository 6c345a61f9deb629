"""The command line, which only parses and prints."""

import gc
import io
import sys


def main() -> None:
    # Modules and token tables are many small objects that stay, which the collector would walk again and again.
    gc.set_threshold(250_000)
    from migrator.cli.app import app
    from migrator.cli.terminal import complain
    from migrator.results import Result

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="tokmig")
    except Exception as error:
        complain(Result.of_error("tokmig", error).message)
        sys.exit(2)
    finally:
        gc.freeze()  # nor need it walk them on the way out
