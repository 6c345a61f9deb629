"""`tokmig extract`."""

from typing import Annotated

from typer import Option

from migrator.cli import options, single, terminal
from migrator.errors import TokmigError
from migrator.results import Result


def extract(
    path: options.Path,
    out: Annotated[str | None, Option(metavar="FILE", help="Where to write. Default: standard output.")] = None,
    force: options.Force = False,
    check: options.Check = False,
    diff: options.Diff = False,
    as_json: options.AsJson = False,
) -> None:
    """Write a short, readable preset for a tokenizer or GGUF file."""
    from migrator.commands.extract import preset_text, save
    from migrator.writing.delivery import Delivery

    if out is None and (check or diff):
        raise TokmigError("`--check` and `--diff` compare with a file", hint="Name it with `--out`")
    text = single.value_of(lambda: preset_text(path, out), path, as_json)
    if out is not None:
        single.run(lambda: save(text, out, force, Delivery(check, diff)), path, as_json, check, diff)
    if as_json:
        single.finish(Result(path, "extracted", preset=text), as_json)
    terminal.say_document(text)
