"""Applies a plan so that it can be undone, and so that a fault at any step loses nothing."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from migrator.errors import WriteError
from migrator.writing import disk, journal
from migrator.writing.journal import Entry, Journal, Record
from migrator.writing.plan import Change, Plan, read_if_there

_HUB_CACHE = re.compile(r"[\\/](models|datasets|spaces)--[^\\/]+[\\/](snapshots|blobs)([\\/]|$)")


class NotInPlace(WriteError):
    """The files belong to something else as well."""


class Writer:
    """One run's writes. It can be handed to other processes."""

    def __init__(self) -> None:
        self.journal, self.run = Journal(), journal.new_run()

    @contextmanager
    def holding(self, directory: str) -> Iterator[None]:
        """Locks the folder, and rolls back what a killed run left half done in it. Read the folder inside this."""
        with disk.locked(directory):
            pending = self.journal.pending_path(os.path.realpath(directory))
            if os.path.exists(pending):
                roll_back(pending)
            yield

    def apply(self, plan: Plan) -> None:
        """Call it while holding the plan's directory."""
        if not plan.changes:
            return
        folder = os.path.realpath(plan.directory)
        modes = _modes(plan, folder)
        entries = [
            Entry(
                change.name, None if change.before is None else len(change.before), mode, journal.digest(change.after)
            )
            for change, mode in zip(plan.changes, modes, strict=True)
        ]
        record = Record(journal.FORMAT, self.run, folder, _missing_folders(folder, plan.names), entries)
        pending = self.journal.pending_path(folder)
        try:
            self.journal.begin(record, [change.before for change in plan.changes if change.before is not None])
            for created in record.created_folders:
                os.makedirs(created, exist_ok=True)
            for change, mode in zip(plan.changes, modes, strict=True):
                if change.after is not None:
                    disk.stage(_path(plan, change), change.after, mode)
            _refuse_if_changed(plan)
            # Removals come last: until then, a loader finds all that it found before.
            for change in sorted(plan.changes, key=lambda change: change.after is None):
                disk.commit(_path(plan, change), change.after)
            self.journal.complete(record)
        except BaseException as error:
            with suppress(OSError):  # the record then stays, and the next run rolls back
                roll_back(pending)
            if isinstance(error, OSError):
                in_journal = str(error.filename).startswith(self.journal.home)
                what = f"the undo journal in {self.journal.home}" if in_journal else "this folder"
                cause = f"cannot write to {what} ({error.strerror}), so nothing was changed"
                raise WriteError(cause, plan.directory) from None
            raise


def _path(plan: Plan, change: Change) -> str:
    return os.path.join(plan.directory, change.name)


def _modes(plan: Plan, folder: str) -> list[int | None]:
    """Each file's permissions. Refuses files that are not this folder's alone."""
    if _HUB_CACHE.search(folder):
        raise NotInPlace("this is in the Hub cache, whose files are shared and must not change", plan.directory)
    modes: list[int | None] = []
    for change in plan.changes:
        path = _path(plan, change)
        try:
            mode = os.lstat(path).st_mode
        except (FileNotFoundError, NotADirectoryError):
            mode = 0
        if stat.S_ISLNK(mode) or ("/" in change.name and os.path.islink(os.path.dirname(path))):
            raise NotInPlace("this is a link, and tokmig never writes through one", path)
        modes.append(stat.S_IMODE(mode) if mode else None)
    return modes


def _refuse_if_changed(plan: Plan) -> None:
    changed = [_path(plan, change) for change in plan.changes if read_if_there(_path(plan, change)) != change.before]
    if plan.source:
        changed += [file.place for file in plan.source.files.values() if file.has_changed_on_disk]
    if changed:
        raise WriteError("this changed while tokmig was working, so nothing was written", changed[0], "Run it again")


def _missing_folders(folder: str, names: list[str]) -> list[str]:
    missing = set()
    for path in {os.path.dirname(os.path.join(folder, name)) for name in names}:
        while not os.path.lexists(path):
            missing.add(path)
            path = os.path.dirname(path)
    return sorted(missing)


def way_back(record: Record, originals: list[bytes | None]) -> tuple[Plan, list[str]]:
    """The plan that restores a record's files, and the names of those that someone has edited since."""
    changes, edited = [], []
    for entry, original in zip(record.files, originals, strict=True):
        path = os.path.join(record.folder, entry.name)
        if (now := read_if_there(path)) == original:
            continue
        if journal.digest(now) == entry.written_sha256 and not os.path.islink(path):
            changes.append(Change(entry.name, now, original))
        else:
            edited.append(entry.name)
    return Plan(record.folder, changes), edited


def roll_back(pending: str) -> None:
    """Restores the files of a pending record, but for those edited since. Safe to stop and to repeat."""
    if loaded := journal.load(pending):
        record = loaded[0]
        modes = {entry.name: entry.mode for entry in record.files}
        for name in modes:
            if os.path.lexists(temporary := disk.temporary_for(os.path.join(record.folder, name))):
                disk.remove(temporary)
        plan, _ = way_back(*loaded)
        for change in plan.changes:
            if change.after is not None:
                disk.stage(_path(plan, change), change.after, modes[change.name])
            disk.commit(_path(plan, change), change.after)
        for created in reversed(record.created_folders):
            with suppress(OSError):  # it holds other files by now
                os.rmdir(created)
    os.remove(pending)
