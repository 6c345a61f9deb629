"""Finds the records that `undo` or `undo --redo` takes back under some paths."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePath
from typing import NamedTuple

from migrator.writing.fingerprints import that_differ
from migrator.writing.journal import GONE, Journal
from migrator.writing.plan import read_if_there
from migrator.writing.record import Record, digest


class Scope(NamedTuple):
    """The real path of a folder, and whether the folders under it count too."""

    root: str
    is_tree: bool


class Found(NamedTuple):
    """`folder` is where the record's folder is now, and `path` is the record's own file."""

    folder: str
    path: str
    record: Record


def last_changes(journal: Journal, scopes: Iterable[Scope], undone: bool) -> dict[Scope, list[Found]]:
    """For each scope that has one, the records of its newest run, whether that finished or not."""
    waiting = set(scopes)
    found: dict[Scope, list[Found]] = {}
    unfinished = [] if undone else [item for item in journal.pending() if item[1].action == "command"]
    for run in sorted({*journal.runs(undone), *(record.run for _, record in unfinished)}, reverse=True):
        for path, record in chain(journal.of_run(run, undone), (item for item in unfinished if item[1].run == run)):
            for scope, folder in _places(record, path, waiting):
                found.setdefault(scope, []).append(Found(folder, path, record))
        waiting -= found.keys()
        if not waiting:
            break
    return {scope: sorted(items, key=lambda item: item.folder) for scope, items in found.items()}


def _places(record: Record, path: str, scopes: set[Scope]) -> Iterator[tuple[Scope, str]]:
    """Each scope that holds the record's folder, with the folder's path."""
    folder, is_there = record.folder, os.path.isdir(record.folder)
    holders = [Scope(folder, False), Scope(folder, True), *(Scope(str(up), True) for up in PurePath(folder).parents)]
    if is_there or not path.endswith(GONE):
        yield from ((scope, folder) for scope in holders if scope in scopes)
    if not is_there and record.inode:
        for scope in scopes.difference(holders):
            if moved := _moved_to(record, scope):
                yield scope, moved


def _moved_to(record: Record, scope: Scope) -> str | None:
    """Where in the scope the folder is, if it or a tree around it was moved there."""
    parts = PurePath(record.folder).parts
    for start in range(len(parts), 0, -1) if scope.is_tree else [len(parts)]:
        folder = os.path.join(scope.root, *parts[start:])
        # A deleted folder's inode is soon used again, so the files must fit as well.
        if os.path.isdir(folder) and os.stat(folder).st_ino == record.inode and _fits(record, folder):
            return folder
    return None


def _fits(record: Record, folder: str) -> bool:
    if that_differ(folder, record.fingerprints):
        return False
    written = [entry for entry in record.files if entry.written_sha256]
    return not written or any(digest(read_if_there(os.path.join(folder, e.name))) == e.written_sha256 for e in written)
