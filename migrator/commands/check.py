"""`tokmig check`."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from msgspec.structs import replace

from migrator import targets
from migrator.compare.portability import verdict_of
from migrator.compare.proof import Edit
from migrator.errors import FileError, TokmigError
from migrator.formats import jsontext, names
from migrator.formats.gguf.folder import GgufFolder
from migrator.locations.batch import attempt, run_batch
from migrator.locations.hub.address import hub_note
from migrator.locations.locate import Paths, as_list, locate_all
from migrator.locations.location import Location
from migrator.preset.source import open_source, preset_path
from migrator.results import Agreement, Finding, Result
from migrator.rules.support import runner
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.writing.delivery import Delivery


@dataclass(frozen=True)
class Check:
    """The options, and the job for one location."""

    fix: bool = False
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    delivery: Delivery = field(default_factory=Delivery)

    @property
    def rules(self) -> list[str]:
        return runner.chosen(self.select, self.ignore)

    def each(self, paths: Paths, jobs: int | None = None) -> Iterator[Result]:
        """Results as they come."""
        runner.chosen(self.select, self.ignore)
        paths = as_list(paths)
        # With the paths, the write path can see folders that link to a file which a fix changes.
        job = dataclasses.replace(
            self, delivery=dataclasses.replace(self.delivery, command="check --fix", trees=tuple(paths))
        )
        for are_presets, group in groupby(paths, _is_preset):
            if are_presets:
                yield from (attempt(self._of_preset, Location(path)) for path in group)
            else:
                yield from run_batch(job, locate_all(list(group), with_gguf=True), jobs)

    def __call__(self, location: Location) -> Result:
        with self.delivery.holding(location.directory if self.fix else None):
            checked = original = CheckedFolder(location.open_any())
            edit = Edit(checked.folder)
            fixed: list[Finding] = []
            notes: list[str] = []
            if self.fix:
                edit, fixed, notes = runner.fix(checked, self.rules, self.select)
                checked = CheckedFolder(edit.folder) if fixed else checked
            findings, broken = runner.find(checked, self.rules)
            if fixed:
                fixed += runner.fixed_in_passing(runner.find(original, self.rules)[0], fixed, findings)
            if self.fix:  # what is left of a fix that was tried cannot be fixed
                findings = [
                    f if f.fix == "ask" and f.rule not in self.select else replace(f, fix="no") for f in findings
                ]
            if fixed and location.directory is None and self.delivery.writes:
                notes.append(hub_note(location.place))
            if isinstance(checked.folder, GgufFolder) and not broken and not checked.folder.has_tokenizer:
                notes.append("this GGUF file holds no tokenizer")
            result = Result(location.place, _status(findings), notes=notes, findings=findings, fixed=fixed)
            if not isinstance(checked.folder, GgufFolder):
                result.portable, result.readers = _verdict(checked)
            # A damaged vocabulary is a finding like any other. Any other broken file leaves the check undone.
            if broken and not any(finding.rule == "vocabulary-missing" for finding in findings):
                result.fail(broken)
            return self.delivery.in_place(location, edit, result) if fixed else result

    def _of_preset(self, location: Location) -> Result:
        """Checks what the preset would generate."""
        source = open_source(location.place)
        output = targets.builder("legacy" if source.tokens.unnumbered else "unified")(source)
        if names.CONFIG not in output.files:
            output.files[names.CONFIG] = jsontext.dump(dict(source.tokens.settings))
        findings = runner.check_output(
            location.place, output.files, output.release, output.notes, output.model_notes, self.rules
        )
        findings = [replace(finding, fix="no") for finding in findings]
        notes = [*source.notes, *output.notes]
        if self.fix and findings:
            notes.append("`--fix` does not edit a preset")
        return Result(location.place, _status(findings), notes=notes, findings=findings)


def _is_preset(path: str) -> bool:
    try:
        return preset_path(path) is not None
    except (TokmigError, OSError):  # reported when it is opened as a tokenizer
        return False


def _verdict(checked: CheckedFolder) -> tuple[bool, dict[str, Agreement]]:
    try:
        verdict = verdict_of(checked.folder)
    except FileError:  # which is among the findings
        return False, {}
    return verdict.portable, verdict.readers


def _status(findings: list[Finding]) -> str:
    return "errors" if any(f.severity == "error" for f in findings) else "findings" if findings else "clean"


def check(
    paths: Paths,
    *,
    fix: bool = False,
    select: Sequence[str] = (),
    ignore: Sequence[str] = (),
    check: bool = False,
    diff: bool = False,
    jobs: int | None = 1,
) -> list[Result]:
    """Finds known faults in tokenizers or presets. `check` and `diff` preview the fixes."""
    return list(Check(fix or check or diff, select, ignore, Delivery(check, diff)).each(paths, jobs))
