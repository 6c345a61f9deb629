"""A progress bar for a batch on a terminal."""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence

from migrator.locations.locate import HUB, locate_all
from migrator.results import Result

_BAR_AFTER_SECONDS = 0.3
_REDRAW_SECONDS = 0.1


def with_progress(results: Iterable[Result], paths: Sequence[str], with_gguf: bool) -> Iterator[Result]:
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

    total = (
        None if any(path.startswith(HUB) for path in paths) else sum(1 for _ in locate_all(paths, with_gguf=with_gguf))
    )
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
