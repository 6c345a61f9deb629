"""`tokmig undo`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from migrator.cli import options, printing, terminal


def undo(
    paths: Annotated[list[str], Argument(metavar="PATH", help="Folders that tokmig wrote in, or trees of them.")],
    redo: Annotated[bool, Option("--redo", help="Take the last undo back.")] = False,
    force: Annotated[
        bool, Option("--force", help="Also replace files that were edited since; --redo brings them back.")
    ] = False,
    check: options.Check = False,
    diff: options.Diff = False,
    as_json: options.AsJson = False,
) -> None:
    """Restore what the last writing command changed under PATH."""
    from migrator.cli import batch
    from migrator.cli.summary import Summary
    from migrator.commands.undo import undo_each
    from migrator.locations.interrupts import until_stopped
    from migrator.writing.delivery import Delivery

    say = terminal.say_json if as_json else partial(printing.say_result, beside_diff=diff, with_files=True)
    results = until_stopped(undo_each(paths, Delivery(check, diff), redo, force))
    batch.run(results, paths, Summary("undo", paths), say, check=check)
