"""`tokmig verify`."""

import sys
from functools import partial
from typing import Annotated, Literal

from typer import Argument, Option

from migrator.cli import options, printing, single, terminal


def verify(
    a: Annotated[str, Argument(metavar="A", help="The earlier tokenizer: a folder, preset, GGUF file or tree.")],
    b: Annotated[str, Argument(metavar="B", help="The one to compare with it.")],
    compatible: Annotated[
        bool, Option("--compatible", help="Only ask whether every id of A means the same in B.")
    ] = False,
    base: Annotated[str | None, Option(metavar="PATH", help="The base for a preset, instead of its own.")] = None,
    loader: Annotated[
        list[str] | None,
        Option(metavar="L", help="Also ask real transformers: a version such as 4.57, or a Python's path. Repeatable."),
    ] = None,
    form: Annotated[
        Literal["text", "json", "markdown"], Option("--format", help="How to print. markdown gives release notes.")
    ] = "text",
    as_json: options.AsJson = False,
) -> None:
    """Say whether two tokenizers are equivalent, and what differs."""
    from migrator.commands.verify import compare

    as_json = as_json or form == "json"
    job = partial(compare, a, b, compatible=compatible, loaders=loader or (), base=base)
    comparison = single.value_of(job, b, as_json)
    if as_json or form == "text":
        single.finish(comparison.result, as_json)
    terminal.say_document(single.value_of(comparison.markdown, b, as_json))
    sys.exit(printing.exit_code(comparison.result))
