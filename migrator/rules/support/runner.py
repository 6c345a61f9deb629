"""Runs rules on a folder, and proves each fix."""

from collections.abc import Collection, Iterable, Mapping

from migrator import rules
from migrator.compare.proof import Allow, Edit
from migrator.edits.release.model_ids import ModelNotes
from migrator.errors import FileError, TokmigError, suggest
from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.results import Finding
from migrator.rules.support import announcements
from migrator.rules.support.checked_folder import CheckedFolder, Unreadable
from migrator.rules.support.rule import Fix
from migrator.wording import quoted

_ORDER = {"error": 0, "warning": 1, "advice": 2}
# What a config without a base lacks by its nature.
_NEED_A_BASE = (
    "vocabulary-missing",
    "tokenizer-class-unportable",
    "decoder-missing",
    "loaders-disagree",
    "tokenizer-json-missing",
    "map-object-list",
)


# A release leaves these files as its base has them, and reading them whole is slow.
_ONLY_OF_THE_BASE = ("vocabulary-copies-differ", "vocabulary-repeats", "case-mismatch")
_MERGED_INTO = {"class-overrides-pipeline": "loaders-disagree"}


def chosen(select: Collection[str], ignore: Collection[str]) -> list[str]:
    for name in (*select, *ignore):
        if name in _MERGED_INTO:
            raise TokmigError(
                f"the rule {quoted(name)} is now part of `{_MERGED_INTO[name]}`", hint="Name that one instead"
            )
        if name not in rules.registry():
            raise TokmigError(f"there is no rule {quoted(name)}", hint=suggest(name, rules.registry()))
    return [name for name in rules.registry() if (name in select or not select) and name not in ignore]


def _findings(name: str, checked: CheckedFolder) -> list[Finding]:
    rule = rules.registry()[name]
    if checked.kind not in rule.concerns:
        return []
    try:
        return [
            Finding(
                name,
                p.severity or rule.severity,
                p.file,
                f"{p.evidence}. {p.harm}. {p.advice}",
                rule.fix_mode if p.fixable else "no",
                p.example,
                cause=p.evidence,
                harm=p.harm,
                advice=p.advice,
            )
            for p in rule.find(checked)
        ]
    except Unreadable:
        return []


def find(checked: CheckedFolder, names: Iterable[str]) -> tuple[list[Finding], FileError | None]:
    """The findings, worst first, and the broken file that kept some rules from running."""
    found, broken = [], None
    try:
        # So that what is unreadable is never clean, whichever rules are chosen.
        _ = checked.folder.header if isinstance(checked.folder, GgufFolder) else checked.readings
    except FileError as error:
        broken = error
    for name in names:
        try:
            found += _findings(name, checked)
        except FileError as error:
            broken = broken or error
    return sorted(found, key=lambda finding: _ORDER[finding.severity]), broken


def fix(checked: CheckedFolder, names: Iterable[str], asked: Collection[str]) -> tuple[Edit, list[Finding], list[str]]:
    """The fixed folder, the findings that are gone, and a note on each change and on each fix that is withheld."""
    fixed: list[Finding] = []
    notes, edit = [], Edit(checked.folder)
    for name in names:
        rule = rules.registry()[name]
        if rule.fix is None or (rule.asks and name not in asked):
            continue
        fixable = [finding for finding in find(checked, [name])[0] if finding.fix != "no"]
        if not fixable:
            continue
        try:
            made = rule.fix(checked)
            made = made if isinstance(made, Fix) else Fix(made)
            step = edit.then(made.folder, Allow(rule.changes, rule.changes_for), *made.allowed)
            after = CheckedFolder(step.folder)
            left = _findings(name, after)
            if all(finding in left for finding in fixable):
                raise TokmigError("the fix would not mend it")
            told = [f"{name} {change}" for change in announcements.in_files(edit.folder, step.folder)]
        except TokmigError as error:
            notes.append(f"{name} is not fixed: {error.cause}")
            continue
        checked, edit = after, step
        fixed += [finding for finding in fixable if finding not in left]
        notes += told
        notes += [f"{name} changes {change}" for change in announcements.seen_by_loaders(step.last_changes)]
        notes += [f"{name}: {note}" for note in made.notes]
    return edit, fixed, notes


def fixed_in_passing(before: list[Finding], fixed: list[Finding], after: list[Finding]) -> list[Finding]:
    """The findings that another rule's fix took away, as when it had to write the decoder first."""
    accounted = {finding.rule for finding in (*fixed, *after)}
    return [finding for finding in before if finding.rule not in accounted]


def check_output(
    place: str,
    files: Mapping[str, bytes],
    release: Edit | None,
    notes: list[str],
    model_notes: ModelNotes,
    names: Iterable[str] | None = None,
) -> list[Finding]:
    """Checks what `generate` makes. That the embeddings must grow, or that there is no base, is only a note."""
    names = rules.registry() if names is None else names
    if release:
        checked = CheckedFolder(release.folder)
        names = [name for name in names if name not in _ONLY_OF_THE_BASE]
    else:
        checked = CheckedFolder(Folder(place, {}).with_changes(files))
        names = [name for name in names if name not in _NEED_A_BASE]
    found, broken = find(checked, names)
    if broken and not found:
        raise broken
    if not model_notes.must_grow:
        notes += [finding.message for finding in found if finding.rule == "id-past-embedding"]
    return [finding for finding in found if finding.rule != "id-past-embedding"]
