"""Runs one job over many locations, on all cores where that pays, and gives the results in order."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from migrator.errors import TokmigError
from migrator.locations import interrupts
from migrator.locations.location import Location
from migrator.results import Result

Job = Callable[[Location], Result]

# Starting the workers costs about as much as this many folders.
_WORTH_A_POOL = 48
_CHUNK = 8
_CHUNKS_AHEAD = 4


def attempt(job: Job, location: Location) -> Result:
    try:
        result = job(location)
    except Exception as error:  # one bad folder never stops the rest
        result = Result.of_error(location.place, error)
    if result.status in ("failed", "errors"):
        gc.collect(1)  # tracebacks form cycles, which would pile up the files of every broken folder
    return result


def run_batch(job: Job, locations: Iterable[Location], jobs: int | None) -> Iterator[Result]:
    """`jobs` of None means one process for each core."""
    if jobs is None:
        jobs = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    locations = _stoppable(iter(locations))
    first = list(islice(locations, _WORTH_A_POOL if jobs > 1 else 0))
    locations = chain(first, locations)
    # The Hub limits requests, so more processes would only wait more.
    on_the_hub = any(location.directory is None and not location.error for location in first)
    # A forked worker would wait for ever on a lock that another thread held at that moment.
    has_threads = threading.active_count() > 1
    if len(first) < _WORTH_A_POOL or on_the_hub or has_threads:
        return interrupts.until_stopped(attempt(job, location) for location in locations)
    return _in_pool(job, iter(lambda: list(islice(locations, _CHUNK)), []), jobs)


def _stoppable(locations: Iterator[Location]) -> Iterator[Location]:
    """Searching a large tree changes nothing, so Ctrl-C need not wait for it."""
    while True:
        with interrupts.allowed():
            location = next(locations, None)
        if location is None:
            return
        yield location


def _attempt_all(job: Job, locations: list[Location]) -> list[Result]:
    """After Ctrl-C, the list is cut short."""
    results = []
    with suppress(interrupts.Stopped):
        for location in locations:
            if interrupts.asked_to_stop():
                break
            results.append(attempt(job, location))
    return results


def _start_worker() -> None:
    """A worker finishes its folder on Ctrl-C, but must not go on writing after the command is killed."""
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupts.ask_to_stop)
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _in_pool(job: Job, chunks: Iterator[list[Location]], jobs: int) -> Iterator[Result]:
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    waiting: deque[list[Location]] = deque()
    while True:
        running: deque[Future[list[Result]]] = deque()
        pool = ProcessPoolExecutor(jobs, initializer=_start_worker)
        try:
            running += (pool.submit(_attempt_all, job, chunk) for chunk in waiting)
            while not interrupts.asked_to_stop():
                for chunk in islice(chunks, jobs * _CHUNKS_AHEAD - len(waiting)):
                    waiting.append(chunk)
                    running.append(pool.submit(_attempt_all, job, chunk))
                if not waiting:
                    return
                results = running.popleft().result()
                yield from results
                if len(results) < len(waiting.popleft()):
                    break
            raise interrupts.Stopped
        except interrupts.Stopped:
            # The workers are ahead of what has been reported, and what they did must be reported too.
            pool.shutdown(cancel_futures=True)
            for future in running:
                if not future.cancelled() and not future.exception():
                    yield from future.result()
            raise
        except BrokenExecutor:
            pool.shutdown()
            yield from interrupts.until_stopped(_alone(job, location) for location in waiting.popleft())
        finally:
            pool.shutdown(cancel_futures=True)


def _alone(job: Job, location: Location) -> Result:
    """After a worker died, as it does when memory runs out: finds out whether this folder was the cause."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    with ProcessPoolExecutor(1, initializer=_start_worker) as pool:
        try:
            return pool.submit(attempt, job, location).result()
        except BrokenExecutor:
            return Result.of_error(
                location.place, TokmigError("the process that read this folder was killed", location.place)
            )
