"""Keeps the journal within its size. The oldest runs go first, and the run in hand is always kept whole.

Measuring the journal takes long, so each record adds a byte for each block that it fills to a tally file, whose own
size then tells when to measure.
"""

import os
import shutil
from contextlib import suppress

from migrator import limits

_BLOCK = 4096
_TALLY = "tally"
# Trimming leaves this share, so that it is seldom needed.
_SHARE_LEFT = 0.9


def names_in(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except (FileNotFoundError, NotADirectoryError):
        return []


def count(home: str, size: int) -> None:
    with open(os.path.join(home, _TALLY), "ab", buffering=0) as tally:
        tally.write(bytes(size // _BLOCK + 3))  # with the record's first line, and its run's folder


def make_room(home: str, current_run: str) -> None:
    tally = os.path.join(home, _TALLY)
    with suppress(FileNotFoundError):
        if os.path.getsize(tally) * _BLOCK <= limits.JOURNAL_BYTES:
            return
    runs = [
        (run, os.path.join(home, shelf, run)) for shelf in ("runs", "undone") for run in names_in(f"{home}/{shelf}")
    ]
    total, kept, dropped = 0, 0, []
    for run, path in sorted(runs, reverse=True):
        total += _size_of(path)
        if total <= limits.JOURNAL_BYTES * _SHARE_LEFT or run == current_run:
            kept = total
        else:
            dropped.append(path)
    for path in dropped:
        shutil.rmtree(path, ignore_errors=True)
    if dropped:
        _forget_output_before(home, os.path.basename(dropped[0]))
    with open(tally, "wb") as stream:
        stream.truncate(kept // _BLOCK)


def _forget_output_before(home: str, run: str) -> None:
    """Files in a folder that was last written to so long ago then count as the user's, which is safe."""
    for name in names_in(shelf := os.path.join(home, "written")):
        with suppress(OSError):
            if f"{os.stat(path := os.path.join(shelf, name)).st_mtime_ns:020}" < run:
                os.remove(path)


def make_room_for_moved_files(home: str, unfinished_runs: set[str]) -> None:
    """Files that were moved into the journal have a bound of their own, so that weights never push records out."""
    total, shelf = 0, os.path.join(home, "moved")
    for run in sorted(names_in(shelf), reverse=True):
        if run not in unfinished_runs:
            size = _size_of(path := os.path.join(shelf, run))
            if size > _BLOCK and total + size <= limits.JOURNAL_BYTES:
                total += size
            else:
                shutil.rmtree(path, ignore_errors=True)


def _size_of(run: str) -> int:
    try:
        return _BLOCK + sum(-(-entry.stat().st_size // _BLOCK) * _BLOCK for entry in os.scandir(run))
    except OSError:  # another process is removing it
        return 0
