"""`tokmig verify`."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

import migrator
from migrator.cli import options, single


def verify(
    a: Annotated[str, Argument(metavar="A", help="The earlier tokenizer.")],
    b: Annotated[str, Argument(metavar="B", help="The one to compare with it.")],
    compatible: Annotated[
        bool, Option("--compatible", help="Only ask whether every id of A means the same in B.")
    ] = False,
    loader: Annotated[
        list[str] | None,
        Option(metavar="L", help="Also ask real transformers: a version such as 4.57, or the path of a Python."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Say whether two tokenizers are equivalent, and what differs."""
    single.run(partial(migrator.verify, a, b, compatible=compatible, loaders=loader or ()), b, as_json)
