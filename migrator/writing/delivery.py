"""What becomes of a plan: written, or only reported."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from migrator.errors import WriteError
from migrator.files import names
from migrator.files.folder import Changes, Folder
from migrator.results import Result
from migrator.sites.site import Site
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

    def in_place(self, site: Site, old: Folder, new: Folder, result: Result) -> Result:
        """A site on the Hub is only reported on."""
        plan = plans.in_place(old, new, site.aliases)
        for change in plan.changes if site.aliases else ():
            if change.before is None and os.path.lexists(path := os.path.join(plan.directory, change.name)):
                hint = "Name the folder, or use `--out`"
                raise WriteError(f"writing this for the lone file {site.place} would replace it", path, hint)
        try:
            return self.deliver(plan, result, write=site.directory is not None)
        except NotInPlace as error:
            hint = f"Make a copy to work on: tokmig migrate {shlex.quote(site.place)} --out DIR"
            raise WriteError(error.cause, error.place, hint) from None

    def copy(self, folder: Folder, directory: str, removed: Changes) -> None:
        """Leaves the folder's files in `directory`, and removes those named in `removed`."""
        if not self.writes:
            return
        with self.holding(directory):
            files = removed | {name: file.data for name, file in folder.files.items()}
            present = os.listdir(directory) if os.path.isdir(directory) else []
            if foreign := [name for name in present if name not in files and names.affects_tokens(name)]:
                cause = f"{some(foreign)} here would mix with the copy"
                raise WriteError(cause, directory, "Choose an empty folder for `--out`")
            self.writer.apply(plans.over(directory, files))


def under(out: str, relative: str) -> str:
    """The place for a site under `--out`, which no link or name may lead out of."""
    directory = os.path.normpath(os.path.join(out, relative))
    real, root = os.path.realpath(directory), os.path.realpath(out)
    if os.path.commonpath([real, root]) != root:
        raise WriteError(f"this leads outside {out}", directory)
    return directory
