"""Takes one record back. That is itself a recorded change, so what `undo` removes, `undo --redo` can bring back."""

import os
import shlex
from dataclasses import dataclass, field

from migrator.errors import TokmigError, WriteError
from migrator.results import Result
from migrator.wording import some
from migrator.writing import fingerprints, lock
from migrator.writing import record as records
from migrator.writing.delivery import Delivery
from migrator.writing.history import Found
from migrator.writing.plan import Plan
from migrator.writing.record import Record
from migrator.writing.reverting import WayBack, way_back


@dataclass
class TakingBack:
    delivery: Delivery
    redo: bool
    force: bool
    _created: set[str] = field(default_factory=set)

    def __call__(self, found: Found, place: str) -> Result:
        journal = self.delivery.writer.journal
        if found.path == journal.pending_path(found.record.folder):
            return self._unfinished(found, place)
        if not os.path.isdir(found.folder) and not self._makes_folder(found.record):
            if self.delivery.writes:
                journal.mark_gone(found.path)
            note = f"{_command(found.record)} wrote here last, but the folder has been moved or deleted since"
            return Result(place, "unchanged", notes=[note])
        with self.delivery.holding(place):
            way = self._way(found, place)
            self._refuse_doubts(found.record, way, place)
            result = self._result(found.record, way, place)
            if self.delivery.writes:
                action: records.Action = "redo" if self.redo else "undo"
                result.notes += self.delivery.writer.apply(way.plan, found.record.command, action)
                journal.drop(found.path)
                self._created.update(_created_folders(found))
        return result

    def remove_created_folders(self) -> None:
        """Last of all, since several records may share one."""
        lock.remove_if_empty(self._created)

    def _makes_folder(self, record: Record) -> bool:
        """Whether this is the redo of a command that made the folder, and so wrote all that it needs."""
        left_files = record.fingerprints or any(entry.written_sha256 or entry.written_stamp for entry in record.files)
        return self.redo and not left_files

    def _unfinished(self, found: Found, place: str) -> Result:
        way = self._way(found, place)
        if fingerprints.that_differ(place, found.record.fingerprints):
            with self.delivery.holding(place):  # which files the record with the finished ones
                cause = f"{_command(found.record)} did not finish here, but this is now another model"
                raise WriteError(cause, place, "To go back anyway, run this again with `--force`")
        changes = [change for change in way.plan.changes if change.name not in way.edited]
        result = self.delivery.described(Plan(place, changes), Result(place, "restored"))
        result.message = f"{_command(found.record)} did not finish, and is taken back"
        with self.delivery.holding(place):  # which rolls it back
            self._created.update(_created_folders(found))
        return result

    def _way(self, found: Found, place: str) -> WayBack:
        if not os.path.exists(found.path):
            raise WriteError("another run changed this folder meanwhile", place, "Run it again")
        if (loaded := records.load(found.path)) is None:
            raise TokmigError("the journal's record of this folder is damaged", place)
        way = way_back(*loaded, found.folder)
        way.plan.directory = place
        return way

    def _refuse_doubts(self, record: Record, way: WayBack, place: str) -> None:
        if self.force:
            return
        step = f"the undo of {_command(record)}" if self.redo else _command(record)
        hint = f"To go back anyway, pass `--force`; `{self._opposite(place)}` then brings back what is here now"
        if way.edited:
            cause = f"{some(way.edited)} changed after tokmig wrote here, so {step} was not taken back"
        elif others := fingerprints.that_differ(place, record.fingerprints):
            cause = f"this is now another model, with another {some(others)}, so {step} was not taken back"
        elif way.dropped:
            cause = f"the earlier {some(way.dropped)} was too large to keep, so {step} was not taken back"
            hint = "Generate the earlier output again, or pass `--force` to restore only the other files"
        else:
            return
        raise WriteError(cause, place, hint)

    def _result(self, record: Record, way: WayBack, place: str) -> Result:
        if not way.plan.changes:
            return Result(place, "unchanged", notes=[f"nothing was left to change for {_command(record)}"])
        result = self.delivery.described(way.plan, Result(place, "restored"))
        result.message = f"{'redo' if self.redo else 'undo'} of {_command(record)}"
        if removed := [change.name for change in way.plan.changes if change.after is None]:
            verb = "would remove" if result.preview else "removed"
            them = "it" if len(removed) == 1 else "them"
            result.notes.append(f"{verb} {some(removed, most=12)}; `{self._opposite(place)}` brings {them} back")
        return result

    def _opposite(self, place: str) -> str:
        return f"tokmig undo {'' if self.redo else '--redo '}{shlex.quote(place)}"


def _command(record: Record) -> str:
    return f"`tokmig {record.command}`" if record.command else "a command of tokmig 0.1"


def _created_folders(found: Found) -> list[str]:
    """As they are called now. Those around a folder that was moved have stayed behind."""
    then = found.record.folder
    if found.folder == then:
        return found.record.created_folders
    return [found.folder + path.removeprefix(then) for path in found.record.created_folders if path.startswith(then)]
