"""The only ways in which a command reaches the disk. Each makes a plan, and writes it or only reports it."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from migrator.compare.proof import Edit
from migrator.errors import WriteError
from migrator.formats import names
from migrator.locations.location import Location
from migrator.results import Result
from migrator.wording import some
from migrator.writing import plan as plans
from migrator.writing import sharing
from migrator.writing.apply import NotInPlace, Writer
from migrator.writing.destination_configs import MODEL_CONFIGS
from migrator.writing.output_folder import Contents, OutputFolder
from migrator.writing.own_files import OwnFiles
from migrator.writing.plan import Plan


@dataclass(frozen=True)
class Delivery:
    """`command` is how `undo` names this run. `trees` are the folders that the user gave it."""

    check: bool = False
    diff: bool = False
    command: str = ""
    trees: tuple[str, ...] = ()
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

    def described(self, plan: Plan, result: Result) -> Result:
        result.files = plan.names
        result.preview = bool(plan.changes) and not self.writes
        if self.diff:
            result.diff = plan.diff()
        return result

    def in_place(self, location: Location, edit: Edit, result: Result) -> Result:
        """Call it while holding the location. One on the Hub is only reported on."""
        plan = plans.in_place(edit, location.aliases)
        if location.directory is None or not plan.changes:
            self.described(plan, result).preview = bool(plan.changes)
            return result
        for change in plan.changes if location.aliases else ():
            if change.before is None and os.path.lexists(path := plan.path_of(change)):
                hint = "Name the folder, or use `--out`"
                raise WriteError(f"writing this for the lone file {location.place} would replace it", path, hint)
        trees = self.trees or (() if location.aliases else (location.directory,))
        plan, notes = sharing.sparing_links(edit, location.aliases, plan, trees, self.writer.run)
        result.notes += notes
        if not plan.changes and result.status == "migrated":
            result.status = "unchanged"
        try:
            return self._deliver(plan, result)
        except NotInPlace as error:
            hint = f"Make a copy to work on: tokmig migrate {shlex.quote(location.place)} --out DIR"
            raise WriteError(error.cause, error.place, hint) from None

    def copy(self, edit: Edit, directory: str, result: Result, force: bool) -> Result:
        """Leaves the edited folder in `directory`. Without `force`, only a copy of the original may be replaced.

        The result tells how the copy differs from the original, not from what was there.
        """
        old, contents = edit.original, Contents(edit)
        with self.holding(directory):
            out = OutputFolder(directory, OwnFiles(self.writer.journal, directory, "migrate"))
            plan = out.plan(contents, self.trees)
            if foreign := [name for name in out.leftovers(contents, with_own=False) if name not in old]:
                cause = f"{some(foreign)} here would mix with the copy"
                raise WriteError(cause, directory, "Choose an empty folder for `--out`")
            out.add_removals(plan, [name for name in old.files if name not in edit.folder])
            lost = [name for name, before, *_ in out.replaced(plan) if name not in old or before != old[name].data]
            if lost and not force:
                hint = "Choose an empty folder for `--out`, or pass `--force`"
                raise WriteError(f"{some(lost)} here would be replaced", directory, hint)
            self._deliver(plan, Result(directory, "migrated"))
            if self.writes:
                out.claim([change for change in plan.changes if change.name in MODEL_CONFIGS])
        result.notes += out.notes
        return self.described(plans.in_place(edit, {}), result)

    def generated(self, contents: Contents, result: Result, force: bool, is_default: bool) -> Edit | None:
        """Leaves `contents` in the result's folder, and returns their edit as it was fitted to the model there.

        Without `force`, only tokmig's own files are replaced, and those only in the default folder.
        """
        directory = result.path
        with self.holding(directory):
            out = OutputFolder(directory, OwnFiles(self.writer.journal, directory, "generate"))
            plan = out.plan(contents, self.trees)
            out.add_removals(plan, leftovers := out.leftovers(contents, with_own=is_default))
            lost = [change.name for change in out.replaced(plan) if not (is_default and change.name in out.own)]
            if lost and self.writes and not force:
                why = ", and tokmig did not write that or it has been edited since" if is_default else ""
                hint = "Pass `--force`, see `--diff`, or choose another `--out`"
                raise WriteError(f"{some(lost)} here would be replaced{why}", directory, hint)
            result.notes += out.notes
            if leftovers:
                verb = "removed" if self.writes else "to be removed"
                result.notes.append(f"{verb}, since loaders would mix them with this output: {some(leftovers, most=8)}")
            result.status = "generated" if plan.changes else "unchanged"
            self._deliver(plan, result)
            if self.writes:
                out.claim(plan.changes)
        return out.edit

    def save(self, path: str, text: str, result: Result, force: bool) -> Result:
        """Writes one file that is no part of a tokenizer, such as a preset."""
        directory, name = os.path.dirname(path) or os.curdir, os.path.basename(path)
        if names.belongs_to_tokenizer(name):
            raise WriteError("loaders would take a file of this name for part of a tokenizer", path, "Choose another")
        with self.holding(directory):
            plan = plans.over(directory, {name: text.encode()})
            if self.writes and not force and any(change.before is not None for change in plan.changes):
                raise WriteError("this file would be replaced", path, "Pass `--force`, or see `--diff`")
            result.status = result.status if plan.changes else "unchanged"
            return self._deliver(plan, result)

    def _deliver(self, plan: Plan, result: Result) -> Result:
        _refuse_config_beside_adapter(plan)
        self.described(plan, result)
        if self.writes:
            result.notes += self.writer.apply(plan, self.command)
        return result


def _refuse_config_beside_adapter(plan: Plan) -> None:
    """The proof guards the folder that was read. This guards the one that is written to."""
    creates_config = any(change.name == names.CONFIG and change.before is None for change in plan.changes)
    if creates_config and os.path.lexists(os.path.join(plan.directory, names.ADAPTER_CONFIG)):
        cause = f"PEFT would resize the model's embeddings if it found a {names.CONFIG} beside this adapter"
        raise WriteError(cause, plan.directory, "Write to another folder")


def under(out: str, relative: str) -> str:
    """The place for a location under `--out`, which no link or name may lead out of."""
    directory = os.path.normpath(os.path.join(out, relative))
    real, root = os.path.realpath(directory), os.path.realpath(out)
    if os.path.commonpath([real, root]) != root:
        raise WriteError(f"this leads outside {out}", directory)
    return directory
