"""`tokmig check`."""

from functools import partial
from typing import Annotated, Literal

from typer import Option

from migrator.cli import options, terminal

_RULES = options.completer("rules")


def check(
    paths: options.Paths,
    fix: Annotated[bool, Option("--fix", help="Mend what can be mended. `tokmig undo` takes it back.")] = False,
    advice: Annotated[
        bool, Option("--advice", help="Print advice for a tree too; without this it is only counted.")
    ] = False,
    select: Annotated[
        list[str] | None, Option(metavar="RULE", autocompletion=_RULES, help="Run only this rule, and allow its fix.")
    ] = None,
    ignore: Annotated[
        list[str] | None, Option(metavar="RULE", autocompletion=_RULES, help="Leave this rule out.")
    ] = None,
    changed: Annotated[
        bool, Option("--changed", help="The PATHs are changed files: check the tokenizers that they belong to, if any.")
    ] = False,
    jobs: options.Jobs = None,
    check: options.Check = False,
    diff: options.Diff = False,
    form: Annotated[Literal["text", "json", "github"], Option("--format", help="How to print.")] = "text",
    as_json: options.AsJson = False,
    report: options.Report = None,
) -> None:
    """Say who loads a tokenizer, who agrees on ids, and what is wrong.

    PATH may also be a preset or a GGUF file. `tokmig list rules` names the rules.
    """
    from migrator.cli import batch, check_text, diffs, github
    from migrator.cli.summary import CheckSummary
    from migrator.commands.check import Check
    from migrator.locations.changed import tokenizer_files
    from migrator.writing.delivery import Delivery

    if changed and not (paths := tokenizer_files(paths)):
        return
    job = Check(fix or check or diff, options.split_names(select), options.split_names(ignore), Delivery(check, diff))
    with_advice = advice or bool(select)
    summary = CheckSummary(paths, with_advice)
    run = partial(batch.run, job.each(paths, jobs), paths, summary, check=check, report=report)
    if as_json or form == "json":
        run(terminal.say_json)
    elif form == "github":
        run(github.say_annotations)
    else:
        say_all = partial(check_text.say_checked, with_advice=with_advice, err=diff)
        run(lambda result: diffs.say_diff(result.diff), say_all=say_all)
