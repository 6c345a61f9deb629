"""Finds the records that `undo` or `undo --redo` takes back under some paths."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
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
    moves = _Moves(waiting)
    found: dict[Scope, list[Found]] = {}
    unfinished = [] if undone else [item for item in journal.pending() if item[1].action == "command"]
    for run in sorted({*journal.runs(undone), *(record.run for _, record in unfinished)}, reverse=True):
        for path, record in chain(journal.of_run(run, undone), (item for item in unfinished if item[1].run == run)):
            places = dict.fromkeys(_holders(record, path), record.folder) | dict(moves.of(record))
            for scope in waiting.intersection(places):
                found.setdefault(scope, []).append(Found(places[scope], path, record))
        waiting.difference_update(found)
        if not waiting:
            break
    return {scope: sorted(items, key=lambda item: item.folder) for scope, items in found.items()}


def _holders(record: Record, path: str) -> list[Scope]:
    """The scopes that hold the record's folder where it was."""
    folder = record.folder
    if path.endswith(GONE) and not os.path.isdir(folder):
        return []
    return [Scope(folder, False), Scope(folder, True), *(Scope(str(up), True) for up in PurePath(folder).parents)]


class _Moves:
    """Finds a folder that has become one of the scopes, or has come into one with the tree around it."""

    def __init__(self, scopes: Iterable[Scope]) -> None:
        self._by_inode: dict[int | None, list[Scope]] = defaultdict(list)
        self._by_subfolder: dict[str, list[Scope]] = defaultdict(list)
        for scope in scopes:
            self._by_inode[_inode(scope.root)].append(scope)
            with suppress(OSError):
                for name in os.listdir(scope.root) if scope.is_tree else ():
                    self._by_subfolder[name].append(scope)

    def of(self, record: Record) -> Iterator[tuple[Scope, str]]:
        if record.inode is None or _inode(record.folder) == record.inode:
            return
        parts = PurePath(record.folder).parts
        places = [(scope, scope.root) for scope in self._by_inode.get(record.inode, ())]
        for start, name in enumerate(parts):
            places += ((scope, os.path.join(scope.root, *parts[start:])) for scope in self._by_subfolder.get(name, ()))
        # A deleted folder's inode is soon used again, so the files must fit as well.
        yield from (place for place in places if _inode(place[1]) == record.inode and _fits(record, place[1]))


def _inode(folder: str) -> int | None:
    try:
        return os.stat(folder).st_ino
    except OSError:
        return None


def _fits(record: Record, folder: str) -> bool:
    if that_differ(folder, record.fingerprints):
        return False
    written = [entry for entry in record.files if entry.written_sha256]
    if not written:
        return bool(record.fingerprints)
    return any(digest(read_if_there(os.path.join(folder, e.name))) == e.written_sha256 for e in written)
