"""`tokmig check`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from typer import Option

from migrator.cli import options, printing
from migrator.results import Result

_RULES = options.completer("rules")


def check(
    paths: options.Paths,
    fix: Annotated[bool, Option("--fix", help="Mend what can be mended. `tokmig undo` takes it back.")] = False,
    select: Annotated[
        list[str] | None, Option(metavar="RULE", autocompletion=_RULES, help="Run only this rule, and allow its fix.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="RULE", autocompletion=_RULES, help="Leave this rule out.")
    ] = None,
    jobs: options.Jobs = None,
    check: options.Check = False,
    diff: options.Diff = False,
    form: Annotated[Literal["text", "json", "github"], Option("--format", help="How to print.")] = "text",
    as_json: options.AsJson = False,
    report: options.Report = None,
) -> None:
    """Say who loads a tokenizer, who agrees on its ids, and what is wrong.

    PATH may also be a preset or a GGUF file. `tokmig list rules` names the rules.
    """
    from migrator.cli import batch
    from migrator.commands.check import Check
    from migrator.writing.delivery import Delivery

    job = Check(fix or check or diff, options.split_names(select), options.split_names(ignore), Delivery(check, diff))
    printers: dict[str, Callable[[Result], None]] = {
        "text": partial(printing.say_checked, beside_diff=diff),
        "json": printing.say_json,
        "github": printing.say_annotations,
    }
    batch.run("check", paths, job.each(paths, jobs), printers["json" if as_json else form], check, report)
