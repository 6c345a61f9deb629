"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem, get_completion_class

F = TypeVar("F", bound=Callable[..., Any])

# Never checked here: it may be hf://org/name, and a missing path must not stop a batch.
PATH = click.Path(readable=False)

as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
force = click.option("--force", is_flag=True, help="Replace files that differ.")
paths = click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")


def writing(command: F) -> F:
    check = click.option("--check", is_flag=True, help="Write nothing; exit 1 if something would change.")
    diff = click.option("--diff", "--dry-run", is_flag=True, help="Write nothing; print the changes as a diff.")
    return check(diff(as_json(command)))


def in_batches(command: F) -> F:
    jobs = click.option("--jobs", type=click.IntRange(1, 512), metavar="N", help="Processes. Default: one a core.")
    report = click.option("--report", type=PATH, metavar="FILE.md", help="Also write the summary here, for a review.")
    return jobs(report(command))


def _split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",")]


def names(flag: str, kind: str, explanation: str) -> Callable[[F], F]:
    """An option that takes names from `tokmig list KIND`, repeated or with commas."""

    def complete(_context: click.Context, _option: click.Parameter, typed: str) -> list[CompletionItem]:
        from migrator.commands.listing import listing

        return [
            CompletionItem(row["name"], help=row["summary"]) for row in listing(kind) if row["name"].startswith(typed)
        ]

    return click.option(
        flag, multiple=True, metavar=kind[0].upper(), callback=_split, shell_complete=complete, help=explanation
    )


def _print_completion(context: click.Context, _option: click.Parameter, shell: str | None) -> None:
    if shell and (completion := get_completion_class(shell)):
        click.echo(completion(context.command, {}, "tokmig", "_TOKMIG_COMPLETE").source())
        context.exit()


show_completion = click.option(
    "--show-completion",
    type=click.Choice(["bash", "zsh", "fish"]),
    callback=_print_completion,
    is_eager=True,
    expose_value=False,
    help="Print the script that completes commands in this shell.",
)
