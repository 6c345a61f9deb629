"""`tokmig list`."""

from typing import Annotated, Literal

from typer import Argument

from migrator.cli import options, terminal


def list_(
    kind: Annotated[Literal["presets", "targets", "rules"], Argument(help="What to list.")],
    as_json: options.AsJson = False,
) -> None:
    """List the built-in presets, the targets or the rules."""
    from migrator.cli import tables
    from migrator.commands.listing import listing

    rows = listing(kind)
    if as_json:
        for row in rows:
            terminal.say_json(row)
    else:
        tables.say_listing([list(row.values()) for row in rows])
