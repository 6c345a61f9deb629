"""Prints a batch as it runs, with a progress bar on a terminal, and ends with a summary."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NoReturn

from migrator.cli import printing
from migrator.cli.summary import Summary, refuse_bad_report_path
from migrator.locations.locate import HUB, locate_all
from migrator.results import Result

_BAR_AFTER_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


def run(
    command: str,
    paths: Sequence[str],
    results: Iterable[Result],
    say: Callable[[Result], None],
    check: bool,
    report: str | None = None,
) -> NoReturn:
    if report:
        refuse_bad_report_path(report)
    summary, code = Summary(command, paths, sys.argv[1:], with_details=report is not None), 0
    try:
        for result in _with_progress(results, paths) if sys.stderr.isatty() else results:
            say(result)
            summary.add(result)
            code = max(code, printing.exit_code(result, check))
    except KeyboardInterrupt:
        printing.complain("interrupted. Every file is whole; run it again to go on, or `tokmig undo` to go back")
        code = 130
    if command == "check" or summary.outcomes.total() > 1:
        printing.say(summary.headline(), err=True)
    if summary.outcomes.total() > 1:
        for count, what, then in summary.rows():
            printing.say(f"{count:>7,}  {what}{f'  (next: {then})' if then else ''}", err=True)
    if report:
        summary.write_report(report)
    sys.exit(code)


def _with_progress(results: Iterable[Result], paths: Sequence[str]) -> Iterator[Result]:
    """The bar is drawn between results, not by a thread, and only once the run proves long enough to need one."""
    results, began, done = iter(results), time.monotonic(), 0
    for result in results:
        done += 1
        yield result
        if done > 1 and time.monotonic() - began > _BAR_AFTER_SECONDS:
            break
    else:
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    total = None if any(path.startswith(HUB) for path in paths) else sum(1 for _ in locate_all(paths))
    console = Console(stderr=True)
    progress = Progress(BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), console=console)
    task, bar, drawn = progress.add_task("", total=total, completed=done), "", 0.0
    try:
        for result in results:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            yield result
            progress.advance(task)
            if time.monotonic() - drawn > _REDRAW_SECONDS:
                with console.capture() as capture:
                    console.print(progress.get_renderable())
                bar, drawn = capture.get().rstrip("\n"), time.monotonic()
            print(bar, end="", file=sys.stderr, flush=True)
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
