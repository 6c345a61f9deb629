"""`tokmig rename`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import migrator
from migrator.cli import options, single


def rename(
    path: options.Path,
    old: Annotated[str, Argument(metavar="OLD", help="The token's text now.")],
    new: Annotated[str, Argument(metavar="NEW", help="Its new text.")],
    special: Annotated[
        bool | None, Option("--special/--no-special", help="Default: as it is; a vocabulary slot becomes special.")
    ] = None,
    check: options.Check = False,
    diff: options.Diff = False,
    as_json: options.AsJson = False,
) -> None:
    """Give a token new text and keep its id, in every file."""
    job = partial(migrator.rename, path, old, new, special=special, check=check, diff=diff)
    single.run(job, path, as_json, check, diff)
