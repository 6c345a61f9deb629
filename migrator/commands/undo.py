"""`tokmig undo`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

from migrator.errors import TokmigError, WriteError
from migrator.locations.locate import Paths, as_list
from migrator.results import Result
from migrator.wording import some
from migrator.writing import disk, journal
from migrator.writing.apply import roll_back, way_back
from migrator.writing.delivery import Delivery
from migrator.writing.journal import Journal, Record


def undo(paths: Paths, *, check: bool = False, diff: bool = False) -> list[Result]:
    """Restores what the last writing command changed under each path."""
    return list(undo_each(paths, Delivery(check, diff)))


def undo_each(paths: Paths, delivery: Delivery) -> Iterator[Result]:
    # All are looked up first: undoing one path must not bring an older run into view for the next.
    found = {}
    for path in as_list(paths):
        try:
            found[path] = _last_change(delivery.writer.journal, path)
        except (TokmigError, OSError) as error:
            yield Result.of_error(path, error)
    done = set()
    for path, records in found.items():
        if not records and not os.path.exists(path):
            yield Result.of_error(path, TokmigError("no such file or folder", path))
        elif not records:
            yield Result(path, "unchanged", notes=["the journal has nothing to undo here"])
        created: set[str] = set()
        for folder, record_path in records:
            if record_path not in done:
                done.add(record_path)
                place = os.path.normpath(os.path.join(_directory(path), os.path.relpath(folder, _root(path))))
                try:
                    yield _restore(record_path, folder, place, delivery, created)
                except (TokmigError, OSError) as error:
                    yield Result.of_error(place, error)
        for directory in sorted(created, reverse=True):
            with suppress(OSError):  # it holds other files by now
                os.rmdir(directory)


def _directory(path: str) -> str:
    return os.path.dirname(path) or os.curdir if os.path.isfile(path) else path


def _root(path: str) -> str:
    return os.path.realpath(_directory(path))


def _last_change(book: Journal, path: str) -> list[tuple[str, str]]:
    """(folder, record's path) for the newest run, finished or not, that changed anything under `path`."""
    root, one_file = _root(path), os.path.isfile(path)

    def matching(records: Iterable[tuple[str, Record]]) -> Iterator[tuple[str, Record]]:
        for record_path, record in records:
            below = not one_file and record.folder.startswith(os.path.join(root, ""))
            if (record.folder == root or below) and os.path.isdir(record.folder):
                yield record_path, record

    pending = list(matching(book.pending()))
    for run in sorted({*book.runs(), *(record.run for _, record in pending)}, reverse=True):
        records = chain(matching(book.of_run(run)), (item for item in pending if item[1].run == run))
        if found := sorted((record.folder, record_path) for record_path, record in records):
            return found
    return []


def _restore(record_path: str, folder: str, place: str, delivery: Delivery, created: set[str]) -> Result:
    book = delivery.writer.journal
    with disk.locked(folder):
        loaded = journal.load(record_path)
        if loaded is None:
            raise TokmigError("the journal's record of this folder is damaged", place)
        plan, edited = way_back(*loaded)
        if edited:
            cause = f"{some(edited)} changed after tokmig wrote here, so nothing was restored"
            raise WriteError(cause, place, "Take that edit back first")
        plan.directory = place
        result = delivery.deliver(plan, Result(place, "restored"), write=False)
        if delivery.writes:
            book.reopen(record_path, loaded[0])
            roll_back(book.pending_path(folder))
            created.update(loaded[0].created_folders)
            result.preview = False
        return result
