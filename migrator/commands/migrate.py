"""`tokmig migrate`."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from migrator import limits
from migrator.compare import proof
from migrator.edits.migrate import borrowed_ids, prune
from migrator.edits.migrate.planner import plan_migration
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.locations.batch import attempt, run_batch
from migrator.locations.locate import HUB, PathLike, Paths, as_list, locate_all, own_name
from migrator.locations.location import Location
from migrator.readers.transformers.reader import best_of, read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.results import Result
from migrator.writing import plan as plans
from migrator.writing.delivery import Delivery, under

Confirm = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Migrate:
    """The options, and the job for one location."""

    out: str | None = None
    prefer: int | None = None
    prune: bool = False
    vocab: str | None = None
    first_id: int | None = None
    force: bool = False
    delivery: Delivery = field(default_factory=Delivery)

    def each(self, paths: Paths, jobs: int | None = None, confirm: Confirm | None = None) -> Iterator[Result]:
        """Results as they come. With `confirm`, pull requests are opened for the repositories that it agrees to."""
        self._check_options(as_list(paths), confirm is not None)
        locations = locate_all(paths, skip=self.out)
        return self._proposed(locations, confirm) if confirm else run_batch(self, locations, jobs)

    def _check_options(self, paths: list[str], opens_requests: bool) -> None:
        if self.prefer not in (None, 4, 5):
            raise TokmigError("`--prefer` takes 4 or 5")
        if self.vocab is not None and self.first_id is not None:
            raise TokmigError("`--vocab` and `--first-id` both say where ids come from", hint="Give one of them")
        if self.first_id is not None and not 0 <= self.first_id <= limits.HIGHEST_ID - limits.TOKENS:
            raise TokmigError(f"`--first-id` must be from 0 to {limits.HIGHEST_ID - limits.TOKENS:,}")
        if opens_requests and (self.out or not all(path.startswith(HUB) for path in paths)):
            raise TokmigError(f"`--pr` is for {HUB} paths, and does not go with `--out`")
        for name, count in Counter(map(own_name, set(paths))).items() if self.out else ():
            if count > 1:
                raise TokmigError(f"{count} paths would all be copied to {os.path.join(self.out or '', name)}")

    def __call__(self, location: Location) -> Result:
        if self.out is not None:
            return self._to_copy(location, under(self.out, location.relative))
        with self.delivery.holding(location.directory):
            old = location.open()
            new, result = self._planned(location, old)
            return self.delivery.in_place(location, old, new, result)

    def _to_copy(self, location: Location, directory: str) -> Result:
        """A folder that cannot be migrated is copied as it is, so that the mirror is whole."""
        if (
            location.directory
            and not location.aliases
            and os.path.realpath(directory) == os.path.realpath(location.directory)
        ):
            raise TokmigError("`--out` is the input itself", location.place, "Leave it out to migrate in place")
        old = location.open()
        try:
            new, result = self._planned(location, old)
        except TokmigError as error:
            new, result = old, Result.of_error(location.place, error)
        self.delivery.deliver(plans.in_place(old, new, {}), result, write=False)
        self.delivery.copy(old, new, directory, self.force)
        result.preview = result.preview and not self.delivery.writes
        if self.delivery.writes and not result.failed:
            result.message = f"written to {directory}"
        return result

    def _planned(self, location: Location, old: Folder) -> tuple[Folder, Result]:
        given = self._borrowed(old)
        migration = plan_migration(old, self.prefer, given)
        if given and self.first_id is not None and migration.folder.changes_from(old):
            borrowed_ids.refuse_contradicted(old, best_of(migration.readings, migration.folder))
        new, notes = prune.pruned(migration.folder) if self.prune else (migration.folder, [])
        proof.refuse_config_beside_adapter(old, new)
        status = "migrated" if new.changes_from(old) else "unchanged"
        notes = migration.notes + notes
        return new, Result(location.place, status, notes=notes, proved=migration.unchanged, unpinned=migration.unpinned)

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

    def _proposed(self, locations: Iterable[Location], confirm: Confirm) -> Iterator[Result]:
        from migrator.writing.pull_requests import Proposals

        proposals = Proposals()

        def plan(location: Location) -> Result:
            old = location.open()
            new, result = self._planned(location, old)
            proposals.add(location, result, new.changes_from(old))
            return self.delivery.in_place(location, old, new, result)

        results = [attempt(plan, location) for location in locations]
        if self.delivery.writes:
            proposals.open(confirm)
        yield from results


def migrate(
    paths: Paths,
    *,
    out: PathLike | None = None,
    prefer: Literal[4, 5] | None = None,
    prune: bool = False,
    vocab: PathLike | None = None,
    first_id: int | None = None,
    force: bool = False,
    pr: bool = False,
    check: bool = False,
    diff: bool = False,
    jobs: int | None = 1,
) -> list[Result]:
    """Upgrades every tokenizer under `paths`. A folder that fails gives a result, not an exception."""
    job = Migrate(
        (out and os.fspath(out)) or None,
        prefer,
        prune,
        (vocab and os.fspath(vocab)) or None,
        first_id,
        force,
        Delivery(check, diff),
    )
    return list(job.each(paths, jobs, (lambda _: True) if pr else None))
