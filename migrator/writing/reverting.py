"""The way back from a record: as a plan, for `undo`, or at once, for a change that was cut short."""

import os
from typing import NamedTuple

from migrator.writing import disk, lock
from migrator.writing import record as records
from migrator.writing.plan import Change, OnDisk, Plan, read_if_there
from migrator.writing.record import Entry, Record, digest


class WayBack(NamedTuple):
    """`edited` are the plan's files that someone has changed since. `dropped` are large files that were not kept."""

    plan: Plan
    edited: list[str]
    dropped: list[str]


def way_back(record: Record, originals: list[bytes | None], folder: str) -> WayBack:
    """`folder` is where the record's folder is now."""
    way = WayBack(Plan(folder, []), [], [])
    for entry, data in zip(record.files, originals, strict=True):
        original: bytes | OnDisk | None = data
        if entry.kept_at and os.path.isfile(kept := os.path.join(folder, entry.kept_at)):
            original = OnDisk.at(kept)
        elif entry.kept_at and data is None:
            way.dropped.append(entry.name)
            continue
        now, is_as_written = _present(entry, os.path.join(folder, entry.name))
        if now != original:
            way.plan.changes.append(Change(entry.name, now, original, entry.metadata))
            if not is_as_written:
                way.edited.append(entry.name)
    return way


def _present(entry: Entry, path: str) -> tuple[bytes | OnDisk | None, bool]:
    """What is at `path`, and whether it is what the record's change left there."""
    if entry.written_stamp or (entry.kept_at and entry.size is None):
        stamp = disk.stamp(path)
        came_from_user = entry.taken_from is not None and not os.path.isabs(entry.taken_from)
        is_as_written = stamp == entry.written_stamp
        return OnDisk(path, stamp, came_from_user or not is_as_written) if stamp else None, is_as_written
    data = read_if_there(path)
    return data, digest(data) == entry.written_sha256 and not os.path.islink(path)


def roll_back(pending: str) -> None:
    """Restores the files of a pending record, but for those edited since. Safe to stop and to repeat."""
    if loaded := records.load(pending):
        record, originals = loaded
        for entry, original in zip(record.files, originals, strict=True):
            path = os.path.join(record.folder, entry.name)
            if entry.written_stamp or entry.kept_at:
                _move_back(entry, record.folder)
            elif original is None and entry.written_sha256 is None:
                pass  # a large file that was still being written
            else:
                _write_back(entry, path, original)
            if os.path.lexists(temporary := disk.temporary_for(path)):
                disk.remove(temporary)
        lock.remove_if_empty(record.created_folders)
    os.remove(pending)


def _move_back(entry: Entry, folder: str) -> None:
    path = os.path.join(folder, entry.name)
    kept = os.path.join(folder, entry.kept_at) if entry.kept_at else None
    if kept and not os.path.lexists(kept):
        return  # the original has not left its place, or is back
    if entry.written_stamp and disk.stamp(path) == entry.written_stamp:
        if entry.taken_from:
            os.replace(path, os.path.join(folder, entry.taken_from))
        else:
            disk.remove(path)
    if kept and not os.path.lexists(path):
        os.replace(kept, path)


def _write_back(entry: Entry, path: str, original: bytes | None) -> None:
    now = read_if_there(path)
    if now == original or os.path.islink(path):
        return
    if digest(now) != entry.written_sha256:
        staged = read_if_there(disk.temporary_for(path))
        if now is None or original is None or staged is None or not disk.is_half_overwritten(now, original, staged):
            return
    if original is None:
        disk.remove(path)
    elif disk.stage(path, original, entry.metadata) or now is None:
        disk.commit(path)
    else:
        disk.overwrite(path, original)
