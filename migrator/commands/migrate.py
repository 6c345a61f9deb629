"""`tokmig migrate`."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from migrator import limits
from migrator.compare import proof
from migrator.errors import TokmigError
from migrator.files.folder import Folder
from migrator.loaders.reader import best_of, read_all
from migrator.loaders.sources import Supplied
from migrator.migration import prune, supplied
from migrator.migration.planner import plan_migration
from migrator.results import Result
from migrator.sites.batch import attempt, run_batch
from migrator.sites.locate import HUB, PathLike, Paths, as_list, locate_all, own_name
from migrator.sites.site import Site
from migrator.writing import plan as plans
from migrator.writing.delivery import Delivery, under

Confirm = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Migrate:
    """The options, and the job for one site."""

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
        sites = locate_all(paths, skip=self.out)
        return self._proposed(sites, confirm) if confirm else run_batch(self, sites, jobs)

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

    def __call__(self, site: Site) -> Result:
        if self.out is not None:
            return self._to_copy(site, under(self.out, site.relative))
        with self.delivery.holding(site.directory):
            old = site.open()
            new, result = self._planned(site, old)
            return self.delivery.in_place(site, old, new, result)

    def _to_copy(self, site: Site, directory: str) -> Result:
        """A folder that cannot be migrated is copied as it is, so that the mirror is whole."""
        if site.directory and not site.aliases and os.path.realpath(directory) == os.path.realpath(site.directory):
            raise TokmigError("`--out` is the input itself", site.place, "Leave it out to migrate in place")
        old = site.open()
        try:
            new, result = self._planned(site, old)
        except TokmigError as error:
            new, result = old, Result.of_error(site.place, error)
        self.delivery.deliver(plans.in_place(old, new, {}), result, write=False)
        self.delivery.copy(old, new, directory, self.force)
        result.preview = result.preview and not self.delivery.writes
        if self.delivery.writes and not result.failed:
            result.message = f"written to {directory}"
        return result

    def _planned(self, site: Site, old: Folder) -> tuple[Folder, Result]:
        given = self._supplied(old)
        migration = plan_migration(old, self.prefer, given)
        if given and self.first_id is not None and migration.folder.changes_from(old):
            supplied.refuse_contradicted(old, best_of(migration.readings, migration.folder))
        new, notes = prune.pruned(migration.folder) if self.prune else (migration.folder, [])
        proof.refuse_config_beside_adapter(old, new)
        status = "migrated" if new.changes_from(old) else "unchanged"
        notes = migration.notes + notes
        return new, Result(site.place, status, notes=notes, proved=migration.unchanged, unpinned=migration.unpinned)

    @cached_property
    def _vocabulary(self) -> Folder:
        return supplied.open_vocabulary(self.vocab or "")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_vocabulary"}

    def _supplied(self, folder: Folder) -> Supplied | None:
        if self.vocab is None and self.first_id is None:
            return None
        best = read_all(folder).best
        if best and not best.lacks_vocabulary:
            return None
        return (
            supplied.borrowed(self._vocabulary, folder)
            if self.first_id is None
            else supplied.numbered_from(self.first_id)
        )

    def _proposed(self, sites: Iterable[Site], confirm: Confirm) -> Iterator[Result]:
        from migrator.hub.pull_requests import Proposals

        proposals = Proposals()

        def plan(site: Site) -> Result:
            old = site.open()
            new, result = self._planned(site, old)
            proposals.add(site, result, new.changes_from(old))
            return self.delivery.in_place(site, old, new, result)

        results = [attempt(plan, site) for site in sites]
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
