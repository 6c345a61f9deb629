"""One folder's migration, with the options that `tokmig migrate` gives it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from migrator import limits
from migrator.compare.portability import READERS, readers_disagree, reference_of
from migrator.compare.proof import Edit
from migrator.compare.readings import unequal
from migrator.edits.migrate import borrowed_ids, prune
from migrator.edits.migrate.planner import plan_migration
from migrator.errors import Conflict, TokmigError
from migrator.formats.file_kinds import in_plain_utf8
from migrator.formats.folder import Folder
from migrator.readers.transformers.reader import best_of, read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import REFERENCES
from migrator.results import Result
from migrator.wording import some


@dataclass(frozen=True)
class MigrationOptions:
    prefer: int | None = None
    portable: bool = False
    prune: bool = False
    vocab: str | None = None
    first_id: int | None = None

    def __post_init__(self) -> None:
        if self.prefer not in (None, *REFERENCES):
            raise TokmigError("`--prefer` takes 4 or 5")
        if self.vocab is not None and self.first_id is not None:
            raise TokmigError("`--vocab` and `--first-id` both say where ids come from", hint="Give one of them")
        if self.first_id is not None and not 0 <= self.first_id <= limits.HIGHEST_ID - limits.TOKENS:
            raise TokmigError(f"`--first-id` must be from 0 to {limits.HIGHEST_ID - limits.TOKENS:,}")

    def plan(self, old: Folder, place: str) -> tuple[Edit, Result]:
        result = Result(place, "unchanged")
        edit = self._portable(old, result) if self.portable else self._migrated(Edit(old), result)
        if self.prune:
            edit, notes = prune.pruned(edit)
            result.notes += notes
        if not self.portable and read_all(edit.folder).working and readers_disagree(edit.folder, self.prefer):
            result.portable = False
        result.status = "migrated" if edit.folder.changes_from(old) else "unchanged"
        return edit, result

    def _migrated(self, edit: Edit, result: Result) -> Edit:
        old = edit.folder
        given = self._borrowed(old)
        migration = plan_migration(old, self.prefer, given, after=edit)
        if given and self.first_id is not None and migration.folder.changes_from(old):
            borrowed_ids.refuse_contradicted(old, best_of(migration.readings, migration.folder))
        result.notes += migration.notes
        result.proved, result.unpinned = migration.unchanged, migration.unpinned
        return migration.edit

    def _portable(self, old: Folder, result: Result) -> Edit:
        """A plain migration comes first only where no loader reads the folder, for its repairs."""
        from migrator.edits.portable.planner import made_portable

        edit = Edit(old)
        if marked := in_plain_utf8(old):
            edit = edit.then(old.with_changes(marked))
            result.notes.append(f"saved {some(marked)} as plain UTF-8, which loaders need")
        if reference_of(read_all(edit.folder), self.prefer) is None:
            edit = self._migrated(edit, result)
        # A partial gain or a new decoder may open the way to more, and a second run must find nothing.
        for _ in READERS:
            start = edit.folder
            edit, verdict, notes, obstacle = made_portable(edit, self.prefer)
            result.notes += notes
            if verdict.reference:
                with suppress(Conflict):  # readers still disagree, and the obstacle says why
                    migration = plan_migration(edit.folder, after=edit)
                    edit, result.unpinned = migration.edit, migration.unpinned
            if verdict.portable or not edit.folder.changes_from(start):
                break
        if obstacle:
            result.notes.append(f"not portable: {obstacle}")
        before, after = read_all(old).working, read_all(edit.folder).working
        result.proved = [one.name for one in before if one in after and not unequal(before[one], after[one])]
        result.portable, result.readers = verdict.portable, verdict.readers
        return edit

    @cached_property
    def _vocabulary(self) -> Folder:
        return borrowed_ids.open_vocabulary(self.vocab or "")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_vocabulary"}

    def _borrowed(self, folder: Folder) -> BorrowedIds | None:
        if self.vocab is None and self.first_id is None:
            return None
        best = read_all(folder).best
        if best and not best.lacks_vocabulary:
            return None
        return (
            borrowed_ids.borrowed(self._vocabulary, folder)
            if self.first_id is None
            else borrowed_ids.numbered_from(self.first_id)
        )
