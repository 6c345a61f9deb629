"""One folder's migration, with the options that `tokmig migrate` gives it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from migrator import limits
from migrator.compare.proof import Edit
from migrator.edits.migrate import borrowed_ids, prune
from migrator.edits.migrate.planner import plan_migration
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.readers.transformers.reader import best_of, read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import REFERENCES
from migrator.results import Result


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
        given = self._borrowed(old)
        migration = plan_migration(old, self.prefer, given)
        if given and self.first_id is not None and migration.folder.changes_from(old):
            borrowed_ids.refuse_contradicted(old, best_of(migration.readings, migration.folder))
        edit, notes = prune.pruned(migration.edit) if self.prune else (migration.edit, [])
        status = "migrated" if edit.folder.changes_from(old) else "unchanged"
        notes = migration.notes + notes
        return edit, Result(place, status, notes=notes, proved=migration.unchanged, unpinned=migration.unpinned)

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
