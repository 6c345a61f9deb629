"""Runs a command that has a result for each folder: prints them, and ends with a summary and an exit code."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

from migrator.cli import printing, terminal
from migrator.cli.progress import with_progress
from migrator.cli.ranking import Ranking
from migrator.cli.summary import Summary
from migrator.locations import interrupts
from migrator.results import Result

_INTERRUPTED = 130


def run(
    results: Iterable[Result],
    paths: Sequence[str],
    summary: Summary,
    say: Callable[[Result], None],
    *,
    say_all: Callable[[Ranking], None] | None = None,
    check: bool = False,
    report: str | None = None,
) -> NoReturn:
    """`say` prints each result as it comes, and `say_all` all of them at the end."""
    if report:
        from migrator.cli import report as reports

        reports.refuse_bad_path(report)
    if sys.stderr.isatty():
        results = with_progress(results, paths, with_gguf=summary.command == "check")
    ranking, code, may_be_incomplete = Ranking(), 0, False
    with interrupts.deferred():
        try:
            for result in results:
                summary.add(result)
                if say_all or report:
                    ranking.add(result)
                code = max(code, printing.exit_code(result, check))
                with _stopping_at_a_closed_pipe():
                    say(result)
            summary.interrupted = interrupts.asked_to_stop()
        except KeyboardInterrupt as interrupt:
            summary.interrupted = True
            may_be_incomplete = not isinstance(interrupt, interrupts.Stopped)
        if report:
            reports.write(report, summary, ranking)
    if say_all:
        with _stopping_at_a_closed_pipe():
            say_all(ranking)
    for line in summary.lines():
        terminal.say(line, err=True)
    if summary.interrupted:
        caveat = "Folders that were in hand may have changed without being counted. " if may_be_incomplete else ""
        way_back = ", or `tokmig undo` to go back" if summary.has_written and summary.command != "undo" else ""
        terminal.complain(f"interrupted. {caveat}Every file is whole; run it again to go on{way_back}")
    sys.exit(_INTERRUPTED if summary.interrupted else code)


@contextmanager
def _stopping_at_a_closed_pipe() -> Iterator[None]:
    """After `| head`, say, the batch ends as it does on Ctrl-C, with a true summary."""
    try:
        yield
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        interrupts.ask_to_stop()
