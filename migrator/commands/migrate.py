"""`tokmig migrate`."""

import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from migrator.compare.proof import Edit
from migrator.edits.migrate.job import MigrationOptions
from migrator.errors import TokmigError
from migrator.locations.batch import attempt, run_batch
from migrator.locations.locate import HUB, PathLike, Paths, as_list, locate_all, own_name
from migrator.locations.location import Location
from migrator.results import Result
from migrator.writing.delivery import Delivery, under

Confirm = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Migrate:
    """The options, and the job for one location."""

    out: str | None = None
    options: MigrationOptions = field(default_factory=MigrationOptions)
    force: bool = False
    delivery: Delivery = field(default_factory=Delivery)

    def each(self, paths: Paths, jobs: int | None = None, confirm: Confirm | None = None) -> Iterator[Result]:
        """Results as they come. With `confirm`, pull requests are opened for the repositories that it agrees to."""
        self._check_options(as_list(paths), confirm is not None)
        locations = locate_all(paths, skip=self.out)
        if confirm:
            return self._proposed(locations, confirm)
        delivery = replace(self.delivery, command=self._command, trees=tuple(as_list(paths)))
        return run_batch(replace(self, delivery=delivery), locations, jobs)

    @property
    def _command(self) -> str:
        """As `undo` names it."""
        flags = {"--portable": self.options.portable, "--prune": self.options.prune}
        words = [flag for flag, is_set in flags.items() if is_set] + (["--out", self.out] if self.out else [])
        return shlex.join(["migrate", *words])

    def _check_options(self, paths: list[str], opens_requests: bool) -> None:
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
            edit, result = self.options.plan(old, location.place)
            return self.delivery.in_place(location, edit, result)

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
            edit, result = self.options.plan(old, location.place)
        except TokmigError as error:
            edit, result = Edit(old), Result.of_error(location.place, error)
        self.delivery.copy(edit, directory, result, self.force)
        if self.delivery.writes and not result.failed:
            result.message = f"written to {directory}"
        return result

    def _proposed(self, locations: Iterable[Location], confirm: Confirm) -> Iterator[Result]:
        from migrator.writing.pull_requests import Proposals

        proposals = Proposals(self.options.portable)

        def plan(location: Location) -> Result:
            old = location.open()
            edit, result = self.options.plan(old, location.place)
            proposals.add(location, result, edit)
            return self.delivery.in_place(location, edit, result)

        results = [attempt(plan, location) for location in locations]
        if self.delivery.writes:
            proposals.open(confirm)
        yield from results


def migrate(
    paths: Paths,
    *,
    out: PathLike | None = None,
    prefer: Literal[4, 5] | None = None,
    portable: bool = False,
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
    options = MigrationOptions(prefer, portable, prune, (vocab and os.fspath(vocab)) or None, first_id)
    job = Migrate((out and os.fspath(out)) or None, options, force, Delivery(check, diff))
    return list(job.each(paths, jobs, (lambda _: True) if pr else None))
