"""The commands and their options. Each imports its job when it runs, so that `--help` stays quick."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import click

import migrator
from migrator.cli import options, printing
from migrator.cli.options import PATH
from migrator.errors import TokmigError
from migrator.results import Result


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(migrator.__version__, message="tokmig %(version)s")
@options.show_completion
def app() -> None:
    """Author, migrate and check the special tokens of language-model tokenizers.

    A PATH is a tokenizer folder, one of its files, a tree that holds many such folders, or hf://org/name.
    """


def _finish(job: Callable[[], Result], path: str, as_json: bool, check: bool = False, diff: bool = False) -> NoReturn:
    try:
        result = job()
    except Exception as error:
        result = Result.of_error(path, error)
    if as_json:
        printing.say_json(result)
    elif result.failed:
        printing.complain(result.message)
    else:
        printing.say_result(result, diff, with_files=True)
    sys.exit(printing.exit_code(result, check))


@app.command()
@options.paths
@click.option("--out", type=PATH, metavar="DIR", help="Mirror the input here, without weights, and leave it as it is.")
@click.option("--prefer", type=click.Choice(["4", "5"]), help="On a conflict, keep 4.57's or 5.27's reading.")
@click.option("--prune", is_flag=True, help="Remove legacy files that no known consumer needs.")
@click.option("--vocab", type=PATH, metavar="V", help="Where there is no vocabulary: a file, folder or Hub model.")
@click.option("--first-id", type=int, metavar="N", help="Where there is no vocabulary: number the tokens from here.")
@click.option("--force", is_flag=True, help="With --out: replace files there that differ.")
@click.option("--pr", is_flag=True, help="Open a pull request on each Hub repository.")
@click.option("--yes", "-y", is_flag=True, help="Open pull requests without asking.")
@options.in_batches
@options.writing
def migrate(
    paths: tuple[str, ...],
    prefer: str | None,
    pr: bool,
    yes: bool,
    jobs: int | None,
    report: str | None,
    check: bool,
    diff: bool,
    as_json: bool,
    **choices: Any,
) -> None:
    """Upgrade to the unified config, with no change for any loader."""
    from migrator.cli import batch
    from migrator.commands.migrate import Migrate
    from migrator.edits.migrate.job import MigrationOptions
    from migrator.writing.delivery import Delivery

    out, force = choices.pop("out"), choices.pop("force")
    job = Migrate(out, MigrationOptions(int(prefer) if prefer else None, **choices), force, Delivery(check, diff))
    results = job.each(paths, jobs, (lambda repositories: yes or _confirm(repositories)) if pr else None)
    say = printing.say_json if as_json else partial(printing.say_result, beside_diff=diff)
    batch.run("migrate", paths, results, say, check, report)


def _confirm(repositories: list[str]) -> bool:
    for repository in repositories:
        printing.say(f"  {repository}", err=True)
    printing.say(f"Open a pull request on each of these ({len(repositories)})? [y/N]", err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


@app.command()
@click.argument("preset", type=PATH)
@options.names("--target", "targets", "A format from `tokmig list targets`. Default: unified.")
@click.option("--base", type=PATH, metavar="B", help="A tokenizer to build on, instead of the preset's.")
@click.option("--template", multiple=True, type=PATH, metavar="F.j2", help="Your own Jinja template.")
@click.option("--out", type=PATH, metavar="DIR", help="Default: build/NAME, which is rewritten freely.")
@options.force
@options.writing
def generate(preset: str, target: list[str], template: tuple[str, ...], as_json: bool, **choices: Any) -> None:
    """Expand a preset into a release, or into any other format.

    PRESET is a file, a name from `tokmig list presets`, or an existing tokenizer.
    """
    job = partial(migrator.generate, preset, targets=target, templates=template, **choices)
    _finish(job, preset, as_json, choices["check"], choices["diff"])


@app.command()
@click.argument("a", type=PATH)
@click.argument("b", type=PATH)
@click.option("--compatible", is_flag=True, help="Only ask whether every id of A means the same in B.")
@click.option("--loader", multiple=True, metavar="L", help="Also ask real transformers: a release, or a Python's path.")
@options.as_json
def verify(a: str, b: str, compatible: bool, loader: tuple[str, ...], as_json: bool) -> None:
    """Say whether two tokenizers are equivalent, and what differs."""
    _finish(partial(migrator.verify, a, b, compatible=compatible, loaders=loader), b, as_json)


@app.command()
@click.argument("path", type=PATH)
@click.option("--out", type=PATH, metavar="FILE", help="Default: standard output.")
@options.force
@options.writing
def extract(path: str, out: str | None, force: bool, check: bool, diff: bool, as_json: bool) -> None:
    """Write the shortest readable preset for a tokenizer."""
    from migrator.commands.extract import preset_text, save
    from migrator.writing.delivery import Delivery

    if out is not None:
        _finish(lambda: save(preset_text(path, out), out, force, Delivery(check, diff)), path, as_json, check, diff)
    if check or diff:
        raise TokmigError("`--check` and `--diff` compare with a file", hint="Name it with `--out`")
    if as_json:
        _finish(lambda: Result(path, "extracted", preset=preset_text(path, None)), path, as_json)
    click.echo(preset_text(path, None).encode(), nl=False)


@app.command()
@click.argument("path", type=PATH)
@click.argument("old")
@click.argument("new")
@click.option("--special/--no-special", default=None, help="Default: as it is; a vocabulary slot becomes special.")
@options.writing
def rename(path: str, old: str, new: str, as_json: bool, **choices: Any) -> None:
    """Give a token new text and keep its id, in every file."""
    _finish(partial(migrator.rename, path, old, new, **choices), path, as_json, choices["check"], choices["diff"])


@app.command("check")
@options.paths
@click.option("--fix", is_flag=True, help="Mend what can be mended.")
@options.names("--select", "rules", "Run only this rule, and allow its fix.")
@options.names("--ignore", "rules", "Leave this rule out.")
@click.option("--format", "form", type=click.Choice(["text", "json", "github"]), default="text", help="How to print.")
@options.in_batches
@options.writing
def check_command(
    paths: tuple[str, ...],
    fix: bool,
    select: list[str],
    ignore: list[str],
    form: str,
    jobs: int | None,
    report: str | None,
    check: bool,
    diff: bool,
    as_json: bool,
) -> None:
    """Find what makes a tokenizer or a preset fail, by named rule."""
    from migrator.cli import batch
    from migrator.commands.check import Check
    from migrator.writing.delivery import Delivery

    results = Check(fix or check or diff, select, ignore, Delivery(check, diff)).each(paths, jobs)
    printers: dict[str, Callable[[Result], None]] = {
        "text": partial(printing.say_checked, beside_diff=diff),
        "json": printing.say_json,
        "github": printing.say_annotations,
    }
    batch.run("check", paths, results, printers["json" if as_json else form], check, report)


@app.command()
@click.argument("path", type=PATH)
@options.as_json
def show(path: str, as_json: bool) -> None:
    """Show the roles, ids and flags of a tokenizer or a preset."""
    from migrator.cli import tables

    try:
        overview = migrator.show(path)
    except Exception as error:
        failure = Result.of_error(path, error)
        _finish(lambda: failure, path, as_json)
    (tables.say_overview_json if as_json else tables.say_overview)(overview)


@app.command()
@options.paths
@options.writing
def undo(paths: tuple[str, ...], check: bool, diff: bool, as_json: bool) -> None:
    """Restore what the last writing command changed under PATH."""
    from migrator.cli import batch
    from migrator.commands.undo import undo_each
    from migrator.writing.delivery import Delivery

    say = printing.say_json if as_json else partial(printing.say_result, beside_diff=diff, with_files=True)
    batch.run("undo", paths, undo_each(paths, Delivery(check, diff)), say, check)


@app.command("list")
@click.argument("kind", type=click.Choice(["presets", "targets", "rules"]))
@options.as_json
def list_command(kind: str, as_json: bool) -> None:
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
    from migrator.formats import jsontext
    from migrator.preset.schema import json_schema

    click.echo(jsontext.dump(json_schema()), nl=False)
