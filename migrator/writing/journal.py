"""The undo journal, in the user's state folder.

`pending/<folder key>` records a change in progress, and moves to `runs/<run>/<folder key>` once it is complete. A
record is one line of JSON, then the original bytes of each file in turn.
"""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec
import platformdirs

from migrator import limits
from migrator.errors import TokmigError

FORMAT = 1


class Entry(msgspec.Struct):
    """`size` and `mode` are the original's, and None for a file that the run created."""

    name: str
    size: int | None
    mode: int | None
    written_sha256: str | None


class Record(msgspec.Struct):
    format: int
    run: str
    folder: str
    created_folders: list[str]
    files: list[Entry]


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def new_run() -> str:
    """Runs sort by when they began."""
    return f"{time.time_ns():020}-{os.getpid()}"


class Journal:
    def __init__(self) -> None:
        self.home = os.path.join(platformdirs.user_state_dir("tokmig"), "journal")
        self._pending, self._runs = os.path.join(self.home, "pending"), os.path.join(self.home, "runs")

    def pending_path(self, folder: str) -> str:
        return os.path.join(self._pending, hashlib.sha256(os.fsencode(folder)).hexdigest()[:32])

    def begin(self, record: Record, originals: list[bytes]) -> None:
        if not os.path.isdir(self._pending):
            os.makedirs(self.home, mode=0o700, exist_ok=True)
            os.makedirs(self._pending, exist_ok=True)
        with open(self.pending_path(record.folder), "wb") as stream:
            # The standard encoder, because a path need not be valid Unicode.
            stream.writelines([json.dumps(msgspec.to_builtins(record)).encode(), b"\n", *originals])
            stream.flush()
            os.fsync(stream.fileno())

    def complete(self, record: Record) -> None:
        pending, run = self.pending_path(record.folder), os.path.join(self._runs, record.run)
        if not os.path.isdir(run):
            self._make_room()
            os.makedirs(run, exist_ok=True)
        os.replace(pending, os.path.join(run, os.path.basename(pending)))

    def reopen(self, path: str, record: Record) -> None:
        """Makes a complete change pending again, so that undoing it is finished by the next run if need be."""
        os.makedirs(self._pending, exist_ok=True)
        os.replace(path, self.pending_path(record.folder))
        with suppress(OSError):  # it still holds other folders' records
            os.rmdir(os.path.dirname(path))

    def pending(self) -> Iterator[tuple[str, Record]]:
        return _records(self._pending)

    def runs(self) -> list[str]:
        """Newest first."""
        return sorted(os.listdir(self._runs) if os.path.isdir(self._runs) else [], reverse=True)

    def of_run(self, run: str) -> Iterator[tuple[str, Record]]:
        return _records(os.path.join(self._runs, run))

    def _make_room(self) -> None:
        """Drops the oldest runs. It leaves room for many small ones, so that most runs need not measure the rest."""
        runs = [os.path.join(self._runs, run) for run in self.runs()]
        small = limits.JOURNAL_BYTES // 10 // limits.JOURNAL_RUNS
        if not runs or (len(runs) < limits.JOURNAL_RUNS and _size_of(runs[0]) <= small):
            return
        total = 0
        for count, path in enumerate(runs, 1):
            total += _size_of(path)
            if count > limits.JOURNAL_RUNS * 0.8 or total > limits.JOURNAL_BYTES * 0.9:
                shutil.rmtree(path, ignore_errors=True)


def _size_of(run: str) -> int:
    try:
        return sum(entry.stat().st_size for entry in os.scandir(run))
    except OSError:  # another process is removing it
        return 0


def _records(directory: str) -> Iterator[tuple[str, Record]]:
    for name in os.listdir(directory) if os.path.isdir(directory) else ():
        with suppress(FileNotFoundError), open(os.path.join(directory, name), "rb") as stream:
            if record := _header(stream):
                yield stream.name, record


def _header(stream: BinaryIO) -> Record | None:
    """None for a record that was cut short: its run was stopped before it changed anything."""
    try:
        header = json.loads(stream.readline())
        if header["format"] > FORMAT:
            raise TokmigError("a later tokmig wrote this journal record", stream.name, "Upgrade tokmig")
        record = msgspec.convert(header, Record)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError):
        return None
    whole = stream.tell() + sum(entry.size or 0 for entry in record.files) == os.fstat(stream.fileno()).st_size
    return record if whole else None


def load(path: str) -> tuple[Record, list[bytes | None]] | None:
    """A record and the original of each of its files."""
    with open(path, "rb") as stream:
        if (record := _header(stream)) is None:
            return None
        return (record, [None if entry.size is None else stream.read(entry.size) for entry in record.files])
