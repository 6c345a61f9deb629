"""Applies a plan so that it can be undone, and so that a fault at any step loses nothing."""

import itertools
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from migrator.errors import WriteError
from migrator.formats import names
from migrator.formats.large_file import StreamedFile
from migrator.writing import disk, journal, links, lock, streaming
from migrator.writing.fingerprints import fingerprints, that_differ
from migrator.writing.journal import Journal
from migrator.writing.metadata import is_another_users, metadata_of
from migrator.writing.plan import Change, OnDisk, Plan, read_if_there
from migrator.writing.record import FORMAT, Action, Entry, Record, digest, load
from migrator.writing.reverting import roll_back


class NotInPlace(WriteError):
    """The files belong to something else as well."""


class Writer:
    """One run's writes. It can be handed to other processes."""

    def __init__(self) -> None:
        self.journal, self.run = Journal(), journal.new_run()
        # By directory as it was named: its real path, and the folders that were made in order to lock it.
        self._held: dict[str, tuple[str, set[str]]] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_held": {}}

    @contextmanager
    def holding(self, directory: str) -> Iterator[None]:
        """Locks the folder, and rolls back what a killed run left half done in it. Read the folder inside this."""
        folder = os.path.realpath(directory)
        pending = self.journal.pending_path(folder)
        while True:
            with lock.locked(folder) as created:
                if os.path.exists(pending):
                    self._settle(pending)
                    continue  # that may have removed the folder, and the lock with it
                self._held[directory] = folder, created
                try:
                    yield
                finally:
                    del self._held[directory]
                return

    def _settle(self, pending: str) -> None:
        loaded = load(pending)
        if loaded and that_differ(loaded[0].folder, loaded[0].fingerprints):
            self.journal.complete(loaded[0])  # another model is here now, so leave it to `undo`
        else:
            roll_back(pending)

    def apply(self, plan: Plan, command: str = "", action: Action = "command") -> list[str]:
        """Call it while holding the plan's directory. Returns notes on large files that were kept beside it."""
        if not plan.changes:
            return []
        record = self._record(plan, command, action)
        streamed = [change.after.size for change in plan.changes if isinstance(change.after, StreamedFile)]
        if streamed:
            small = sum(len(change.after) for change in plan.changes if isinstance(change.after, bytes))
            streaming.refuse_if_no_room(plan.directory, sum(streamed) + small)
        originals = [change.before for change in plan.changes if isinstance(change.before, bytes)]
        try:
            self.journal.begin(record, originals)
            overwritten = _stage(plan, record)
            if streamed:  # their stamps are known only now
                self.journal.begin(record, originals, replacing=True)
            _refuse_if_changed(plan)
            _swap(plan, record, overwritten)
            self.journal.complete(record)
        except BaseException as error:
            with suppress(OSError):  # the record then stays, and the next run rolls back
                roll_back(self.journal.pending_path(record.folder))
            if isinstance(error, OSError):
                cause = f"cannot write to this folder ({error.strerror}), so nothing was changed"
                raise WriteError(cause, plan.directory) from None
            raise
        return self._settle_moved_files(plan, record)

    def _record(self, plan: Plan, command: str, action: Action) -> Record:
        folder, created = self._held[plan.directory]
        if links.in_hub_cache(folder):
            raise NotInPlace("this is in the Hub cache, whose files are shared and must not change", plan.directory)
        changed = plan.names
        subfolders = {os.path.dirname(os.path.join(folder, name)) for name in changed if "/" in name}
        created = created.union(*map(lock.missing_folders, subfolders))
        entries = [self._entry(plan, change, folder) for change in plan.changes]
        others = fingerprints(folder, plan.source.files if plan.source else os.listdir(folder), changed)
        return Record(
            FORMAT, self.run, folder, sorted(created), entries, command, action, os.stat(folder).st_ino, others
        )

    def _entry(self, plan: Plan, change: Change, folder: str) -> Entry:
        path = plan.path_of(change)
        entry = Entry(change.name, None, None, digest(change.after) if isinstance(change.after, bytes) else None)
        if isinstance(change.after, OnDisk):
            entry.written_stamp = change.after.stamp
            entry.taken_from = change.after.path.removeprefix(os.path.join(folder, ""))
        subfolder = os.path.dirname(os.path.join(folder, change.name))
        if subfolder != folder and os.path.realpath(subfolder) != subfolder:
            raise NotInPlace("this leads through a link, and tokmig never writes through one", path)
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return entry
        if stat.S_ISLNK(status.st_mode):
            raise NotInPlace("this is a link, and tokmig never writes through one", path)
        metadata = metadata_of(path, status)
        entry.mode, entry.owner, entry.attributes = metadata.mode, metadata.owner, dict(metadata.attributes)
        if isinstance(change.before, OnDisk):
            in_journal = None if change.before.is_users else self._place_in_journal(path, status)
            entry.kept_at = in_journal or _place_beside(folder, change.name)
        elif change.before is not None:
            entry.size = len(change.before)
            if change.after is None and is_another_users(metadata):  # only the file itself can keep its owner
                entry.kept_at = self._place_in_journal(path, status)
        return entry

    def _place_in_journal(self, path: str, status: os.stat_result) -> str | None:
        """None where the journal is on another file system, so that the file would have to be copied."""
        if os.stat(self.journal.make_folder("moved")).st_dev != status.st_dev:
            return None
        return os.path.join(self.journal.home, "moved", self.run, journal.folder_key(os.path.abspath(path)))

    def _settle_moved_files(self, plan: Plan, record: Record) -> list[str]:
        notes = []
        for change, entry in zip(plan.changes, record.files, strict=True):
            if entry.kept_at and isinstance(change.before, OnDisk):
                if os.path.isabs(entry.kept_at):
                    self.journal.make_room_for_moved_files(self.run)
                elif record.action == "command" and not change.before.is_users:  # superseded output
                    disk.remove(os.path.join(record.folder, entry.kept_at))
                else:
                    notes.append(f"{change.name} is kept as {entry.kept_at}; delete that once you do not need it")
        return notes


def _place_beside(folder: str, name: str) -> str:
    candidates = (f"{name}.kept{number or ''}" for number in itertools.count())
    return next(candidate for candidate in candidates if not os.path.lexists(os.path.join(folder, candidate)))


def _stage(plan: Plan, record: Record) -> set[str]:
    """Returns the names of the files that must be overwritten, since a new file would lose their owner or group."""
    overwritten = set()
    for created in record.created_folders:
        os.makedirs(created, exist_ok=True)
    for change, entry in zip(plan.changes, record.files, strict=True):
        if not isinstance(change.after, bytes | StreamedFile):
            continue
        path, widest_mode = plan.path_of(change), plan.widest_modes.get(change.name, disk.ANYONE)
        has_owner = disk.stage(path, change.after, change.metadata or entry.metadata, widest_mode)
        if isinstance(change.after, StreamedFile):
            entry.written_stamp = disk.stamp(disk.temporary_for(path))
        elif not has_owner and isinstance(change.before, bytes):
            if not os.access(path, os.W_OK) or os.stat(path).st_nlink > 1:
                raise NotInPlace("this is another user's file, and cannot be changed without taking it from them", path)
            overwritten.add(change.name)
    return overwritten


def _refuse_if_changed(plan: Plan) -> None:
    changed = [plan.path_of(change) for change in plan.changes if _has_changed(plan.path_of(change), change.before)]
    if plan.source:
        changed += [file.place for file in plan.source.files.values() if file.has_changed_on_disk]
    if changed:
        raise WriteError("this changed while tokmig was working, so nothing was written", changed[0], "Run it again")


def _has_changed(path: str, before: bytes | OnDisk | None) -> bool:
    return disk.stamp(path) != before.stamp if isinstance(before, OnDisk) else read_if_there(path) != before


def _swap(plan: Plan, record: Record, overwritten: set[str]) -> None:
    for change, entry in sorted(zip(plan.changes, record.files, strict=True), key=lambda pair: _turn(pair[0])):
        path = plan.path_of(change)
        if entry.kept_at:
            kept = os.path.join(record.folder, entry.kept_at)
            os.makedirs(os.path.dirname(kept), exist_ok=True)
            os.replace(path, kept)
        if change.after is None:
            disk.remove(path)
        elif isinstance(change.after, OnDisk):
            os.replace(change.after.path, path)
        elif isinstance(change.after, bytes) and change.name in overwritten:
            disk.overwrite(path, change.after)
        else:
            disk.commit(path)


def _turn(change: Change) -> tuple[bool, bool]:
    """Removals come last, so that a loader finds all that it found before. A new model loads only once it is whole."""
    return change.after is None, change.name == names.MODEL_CONFIG
