"""`tokmig migrate`."""

import sys
from functools import partial
from typing import Annotated, Literal

from typer import Option

from migrator.cli import options, printing, terminal


def migrate(
    paths: options.Paths,
    portable: Annotated[
        bool, Option("--portable", help="Also make every reader give the same ids and text. May write tokenizer.json.")
    ] = False,
    prefer: Annotated[
        Literal["4", "5"] | None, Option(help="Where transformers 4 and 5 disagree, keep this one's reading.")
    ] = None,
    prune: Annotated[bool, Option("--prune", help="Remove legacy files that no known consumer needs.")] = False,
    out: Annotated[
        str | None,
        Option(metavar="DIR", help="Write a migrated copy here, without weights, and leave the input alone."),
    ] = None,
    force: Annotated[bool, Option("--force", help="With --out: replace files there that differ.")] = False,
    jobs: options.Jobs = None,
    vocab: Annotated[
        str | None,
        Option(metavar="V", help="With no vocabulary: take ids from this file, folder or Hub model."),
    ] = None,
    first_id: Annotated[
        int | None, Option(metavar="N", help="With no vocabulary: number the tokens from here.")
    ] = None,
    pr: Annotated[bool, Option("--pr", help="Open a pull request on each Hub repository.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Open them without asking.")] = False,
    check: options.Check = False,
    diff: options.Diff = False,
    as_json: options.AsJson = False,
    report: options.Report = None,
) -> None:
    """Upgrade old tokenizer files to one tokenizer_config.json.

    No loader sees a change, unless you pass --portable. `tokmig undo` takes it back.
    """
    from migrator.cli import batch
    from migrator.cli.summary import MigrateSummary
    from migrator.commands.migrate import Migrate
    from migrator.edits.migrate.job import MigrationOptions
    from migrator.writing.delivery import Delivery

    choices = MigrationOptions(int(prefer) if prefer else None, portable, prune, vocab, first_id)
    job = Migrate(out, choices, force, Delivery(check, diff))
    results = job.each(paths, jobs, (lambda repositories: yes or _confirm(repositories)) if pr else None)
    say_text = partial(printing.say_result, beside_diff=diff, with_files=prune, with_verdict=portable)
    say = terminal.say_json if as_json else say_text
    summary = MigrateSummary(paths, portable, out, job.delivery.writes)
    batch.run(results, paths, summary, say, check=check, report=report)


def _confirm(repositories: list[str]) -> bool:
    for repository in repositories:
        terminal.say(f"  {repository}", err=True)
    terminal.say(f"Open a pull request on each of these ({len(repositories)})? [y/N]", err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
