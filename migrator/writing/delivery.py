"""What becomes of a plan: written, or only reported."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from migrator.compare.proof import Edit
from migrator.errors import WriteError
from migrator.formats import names
from migrator.formats.folder import Changes
from migrator.locations.location import Location
from migrator.results import Result
from migrator.wording import some
from migrator.writing import plan as plans
from migrator.writing.apply import NotInPlace, Writer
from migrator.writing.plan import Plan


@dataclass(frozen=True)
class Delivery:
    check: bool = False
    diff: bool = False
    writer: Writer = field(default_factory=Writer)

    @property
    def writes(self) -> bool:
        return not (self.check or self.diff)

    @contextmanager
    def holding(self, directory: str | None) -> Iterator[None]:
        if directory is None or not self.writes:
            yield
        else:
            with self.writer.holding(directory):
                yield

    def deliver(self, plan: Plan, result: Result, write: bool = True) -> Result:
        result.files = plan.names
        result.preview = bool(plan.changes) and not (self.writes and write)
        if self.diff:
            result.diff = plan.diff()
        if self.writes and write:
            self.writer.apply(plan)
        return result

    def in_place(self, location: Location, edit: Edit, result: Result) -> Result:
        """A location on the Hub is only reported on."""
        plan = plans.in_place(edit, location.aliases)
        for change in plan.changes if location.aliases else ():
            if change.before is None and os.path.lexists(path := os.path.join(plan.directory, change.name)):
                hint = "Name the folder, or use `--out`"
                raise WriteError(f"writing this for the lone file {location.place} would replace it", path, hint)
        try:
            return self.deliver(plan, result, write=location.directory is not None)
        except NotInPlace as error:
            hint = f"Make a copy to work on: tokmig migrate {shlex.quote(location.place)} --out DIR"
            raise WriteError(error.cause, error.place, hint) from None

    def copy(self, edit: Edit, directory: str, force: bool) -> None:
        """Leaves `new` in `directory`. Without `force`, only what is a copy of `old` may be replaced."""
        old, new = edit.original, edit.folder
        with self.holding(directory):
            files: Changes = dict.fromkeys(old.files) | {name: file.data for name, file in new.files.items()}
            present = os.listdir(directory) if os.path.isdir(directory) else []
            if foreign := [name for name in present if name not in files and names.affects_tokens(name)]:
                cause = f"{some(foreign)} here would mix with the copy"
                raise WriteError(cause, directory, "Choose an empty folder for `--out`")
            plan = plans.over(directory, files)
            lost = [
                name
                for name, before, _ in plan.changes
                if before is not None and not (name in old and before == old[name].data)
            ]
            if lost and not force:
                hint = "Choose an empty folder for `--out`, or pass `--force`"
                raise WriteError(f"{some(lost)} here would be replaced", directory, hint)
            if self.writes:
                self.writer.apply(plan)


def under(out: str, relative: str) -> str:
    """The place for a location under `--out`, which no link or name may lead out of."""
    directory = os.path.normpath(os.path.join(out, relative))
    real, root = os.path.realpath(directory), os.path.realpath(out)
    if os.path.commonpath([real, root]) != root:
        raise WriteError(f"this leads outside {out}", directory)
    return directory
