"""The commands and their options. Each imports its job when it runs, so that `--help` stays quick."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer import Argument, Option

import migrator
from migrator.cli import printing
from migrator.errors import TokmigError
from migrator.results import Result

app = typer.Typer(
    help="Author, migrate and check the special tokens of language-model tokenizers.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PATH = "A tokenizer folder, one of its files, or hf://org/name."
OnePath = Annotated[str, Argument(help=_PATH, metavar="PATH")]
ManyPaths = Annotated[list[str], Argument(help="Tokenizer folders, their files, trees of them, or hf://org/name.", metavar="PATH...")]
Check = Annotated[bool, Option("--check", help="Write nothing; exit 1 if something would change.")]
Diff = Annotated[bool, Option("--diff", help="Write nothing; print the changes as a diff.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Force = Annotated[bool, Option("--force", help="Replace files that differ.")]
Jobs = Annotated[int | None, Option(min=1, max=512, help="Processes for a large batch. Default: one a core.", metavar="N")]
Report = Annotated[Path | None, Option(help="Also write the summary to this Markdown file.", metavar="FILE.md")]


class Kind(StrEnum):
    presets = "presets"
    targets = "targets"
    rules = "rules"


class Format(StrEnum):
    text = "text"
    json = "json"
    github = "github"


def _version(asked: bool) -> None:
    if asked:
        print(f"tokmig {migrator.__version__}")
        raise typer.Exit


@app.callback()
def _main(version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Show the version.")] = False) -> None:
    pass


def _result_of(job: Callable[[], Result], path: str) -> Result:
    try:
        return job()
    except Exception as error:
        return Result.of_error(path, error)


def _finish(job: Callable[[], Result], path: str, as_json: bool, check: bool = False) -> NoReturn:
    result = _result_of(job, path)
    if as_json:
        printing.say_json(result)
    elif result.failed:
        printing.complain(result.message)
    else:
        printing.say_result(result, with_files=True)
    raise typer.Exit(printing.exit_code(result, check))


def _split(values: list[str] | None) -> list[str]:
    return [name.strip() for value in values or () for name in value.split(",")]


@app.command()
def migrate(
    paths: ManyPaths,
    out: Annotated[str | None, Option(help="Mirror the input here instead of changing it.", metavar="DIR")] = None,
    prefer: Annotated[int | None, Option(help="On a conflict, keep 4.57's or 5.27's reading.", metavar="4|5")] = None,
    prune: Annotated[bool, Option("--prune", help="Remove legacy files that no known consumer needs.")] = False,
    vocab: Annotated[str | None, Option(help="Where there is no vocabulary: a file, folder or Hub model.", metavar="V")] = None,
    first_id: Annotated[int | None, Option(help="Where there is no vocabulary: number tokens from here.", metavar="N")] = None,
    pr: Annotated[bool, Option("--pr", help="Open a pull request on each Hub repository.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Open pull requests without asking.")] = False,
    jobs: Jobs = None,
    report: Report = None,
    check: Check = False,
    diff: Diff = False,
    as_json: AsJson = False,
) -> None:
    """Upgrade tokenizers to the unified config, with no change for any loader."""
    from migrator.cli import batch
    from migrator.commands.migrate import Migrate
    from migrator.writing.delivery import Delivery

    job = Migrate(out, prefer, prune, vocab, first_id, Delivery(check, diff))
    results = job.each(paths, jobs, (lambda repositories: yes or _confirm(repositories)) if pr else None)
    batch.run(results, paths, printing.say_json if as_json else printing.say_result, check, report, "tokmig migrate")


def _confirm(repositories: list[str]) -> bool:
    for repository in repositories:
        printing.say(f"  {repository}", err=True)
    try:
        return typer.confirm(f"Open a pull request on each of these ({len(repositories)})?", err=True)
    except typer.Abort:
        return False


@app.command()
def generate(
    preset: Annotated[str, Argument(help="A preset file, a built-in name, or an existing tokenizer.")],
    target: Annotated[list[str] | None, Option(help="A format from `tokmig list targets`. Default: unified.", metavar="T")] = None,
    base: Annotated[str | None, Option(help="A tokenizer to build on, instead of the preset's.", metavar="B")] = None,
    template: Annotated[list[str] | None, Option(help="Your own Jinja template.", metavar="F.j2")] = None,
    out: Annotated[str | None, Option(help="Default: build/NAME, which is rewritten freely.", metavar="DIR")] = None,
    force: Force = False,
    check: Check = False,
    diff: Diff = False,
    as_json: AsJson = False,
) -> None:
    """Expand a preset into a release, or into any other format."""

    def job() -> Result:
        return migrator.generate(
            preset, targets=_split(target), base=base, templates=template or (), out=out, force=force, check=check, diff=diff
        )

    _finish(job, preset, as_json, check)


@app.command()
def verify(
    a: Annotated[str, Argument(help=f"The tokenizer before. {_PATH}")],
    b: Annotated[str, Argument(help="The tokenizer after.")],
    compatible: Annotated[bool, Option("--compatible", help="Only ask whether every old id means the same.")] = False,
    loader: Annotated[list[str] | None, Option(help="Also ask real transformers: a release, or a Python.", metavar="L")] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether two tokenizers are equivalent, and list what differs."""
    _finish(lambda: migrator.verify(a, b, compatible=compatible, loaders=loader or ()), b, as_json)


@app.command()
def extract(
    path: OnePath,
    out: Annotated[str | None, Option(help="Default: standard output.", metavar="FILE")] = None,
    force: Force = False,
    check: Check = False,
    diff: Diff = False,
    as_json: AsJson = False,
) -> None:
    """Write the shortest readable preset for an existing tokenizer."""
    from migrator.commands.extract import preset_text, save
    from migrator.writing.delivery import Delivery

    if out is not None:
        _finish(lambda: save(preset_text(path, out), out, force, Delivery(check, diff)), path, as_json, check)
    if check or diff:
        raise TokmigError("`--check` and `--diff` compare with a file", hint="Name it with `--out`")
    if as_json:
        _finish(lambda: Result(path, "extracted", preset=preset_text(path, None)), path, as_json)
    typer.echo(preset_text(path, None).encode(), nl=False)


@app.command()
def rename(
    path: OnePath,
    old: Annotated[str, Argument(help="The token's text now.")],
    new: Annotated[str, Argument(help="Its new text.")],
    special: Annotated[bool | None, Option("--special/--no-special", help="Default: as it is; a slot becomes special.")] = None,
    check: Check = False,
    diff: Diff = False,
    as_json: AsJson = False,
) -> None:
    """Give a token new text and keep its id, in every file."""
    _finish(lambda: migrator.rename(path, old, new, special=special, check=check, diff=diff), path, as_json, check)


@app.command("check")
def check_command(
    paths: ManyPaths,
    fix: Annotated[bool, Option("--fix", help="Mend what can be mended.")] = False,
    select: Annotated[list[str] | None, Option(help="Run only this rule, and allow its fix.", metavar="R")] = None,
    ignore: Annotated[list[str] | None, Option(help="Leave this rule out.", metavar="R")] = None,
    output: Annotated[Format, Option("--format", help="github prints workflow annotations.")] = Format.text,
    jobs: Jobs = None,
    report: Report = None,
    check: Check = False,
    diff: Diff = False,
    as_json: AsJson = False,
) -> None:
    """Find what makes a tokenizer or a preset fail, by named rule."""
    from migrator.cli import batch
    from migrator.commands import check as command
    from migrator.writing.delivery import Delivery

    job = command.Check(fix or check or diff, _split(select), _split(ignore), Delivery(check, diff))
    printers: dict[Format, Callable[[Result], None]] = {
        Format.text: printing.say_checked,
        Format.json: printing.say_json,
        Format.github: printing.say_annotations,
    }
    say = printers[Format.json if as_json else output]
    batch.run(job.each(paths, jobs), paths, say, check, report, "tokmig check", always_sum_up=True)


@app.command()
def show(path: Annotated[str, Argument(help=f"{_PATH} Or a preset.")], as_json: AsJson = False) -> None:
    """Show roles, ids and flags, and which file each came from."""
    from migrator.cli import tables

    try:
        overview = migrator.show(path)
    except Exception as error:
        failure = Result.of_error(path, error)
        _finish(lambda: failure, path, as_json)
    (tables.say_overview_json if as_json else tables.say_overview)(overview)


@app.command()
def undo(
    paths: Annotated[list[str], Argument(help="Folders or trees.", metavar="PATH...")],
    check: Check = False,
    diff: Diff = False,
    as_json: AsJson = False,
) -> None:
    """Restore what the last writing command changed under PATH."""
    from migrator.cli import batch
    from migrator.commands.undo import undo_each
    from migrator.writing.delivery import Delivery

    def say(result: Result) -> None:
        printing.say_result(result, with_files=True)

    batch.run(undo_each(paths, Delivery(check, diff)), paths, printing.say_json if as_json else say, check)


@app.command("list")
def list_command(kind: Kind, as_json: AsJson = False) -> None:
    """List the built-in presets, the targets or the rules."""
    from migrator.cli import tables
    from migrator.commands.listing import listing

    rows = listing(kind)
    if as_json:
        for row in rows:
            printing.say_json(row)
    else:
        tables.say_table([list(row.values()) for row in rows])


@app.command()
def schema() -> None:
    """Print the JSON Schema of presets, for editors."""
    from migrator.files import jsontext
    from migrator.preset.schema import json_schema

    typer.echo(jsontext.dump(json_schema()), nl=False)
