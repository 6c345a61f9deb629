"""Finds the smallest change after which every reader agrees with the reference, and proves it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from migrator.compare.portability import Verdict, reference_of, verdict_of
from migrator.compare.proof import READING_ASPECTS, Allow, Edit
from migrator.compare.readings import unequal
from migrator.edits.migrate import repairs
from migrator.edits.portable import class_choice, stating
from migrator.edits.portable.notes import changes_for_whom, obstacle_to
from migrator.errors import ProofError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.transformers import classes
from migrator.readers.transformers.families import VERIFIED
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.versions import LOADERS


class Portable(NamedTuple):
    """`obstacle` says why the folder is not portable even now, and is empty if it is."""

    edit: Edit
    verdict: Verdict
    notes: list[str]
    obstacle: str


def made_portable(edit: Edit, prefer: int | None = None) -> Portable:
    """Where no change makes the folder portable, the smallest of those after which the most readers agree."""
    start = edit.folder
    before = verdict_of(start, prefer)
    best, verdict = edit, before
    if not before.portable and (reference := _reference_to_state(start, before, prefer)):
        best, verdict = _search(edit, reference, before)
    notes = changes_for_whom(start, best.folder, before, verdict)
    return Portable(best, verdict, notes, "" if verdict.portable else obstacle_to(best.folder, verdict))


def _reference_to_state(folder: Folder, verdict: Verdict, prefer: int | None) -> LoaderReading | None:
    """None for a repository's own code, which may read any of its files in ways that tokmig cannot try."""
    reference = reference_of(read_all(folder), prefer)
    if reference is None or reference.reader != verdict.reference or classes.has_own_code(folder):
        return None
    has_two_ids = len(reference.ids) < len(reference.table)  # pins would make a class count that token twice
    return reference if reference.cls.name in VERIFIED and reference.can_be_stated and not has_two_ids else None


def _search(edit: Edit, reference: LoaderReading, before: Verdict) -> tuple[Edit, Verdict]:
    prefer, agreed = reference.loader.generation, _agreeing(before)
    candidates = [one for one in _candidates(edit.folder, reference) if _keeps(reference, one)]
    # What the files settle bounds how many readers can agree, which spares most candidates a trial.
    hopes = [len(_agreeing(verdict_of(one, prefer, encodes=False), or_may=True)) for one in candidates]
    best, verdict = edit, before
    for index in sorted(range(len(candidates)), key=lambda index: -hopes[index]):
        if hopes[index] <= len(_agreeing(verdict)):
            break
        after = verdict_of(candidates[index], prefer)
        if agreed <= _agreeing(after) and len(_agreeing(after)) > len(_agreeing(verdict)):
            with suppress(ProofError):
                best, verdict = _proved(edit, candidates[index], reference, after), after
    return best, verdict


def _agreeing(verdict: Verdict, or_may: bool = False) -> set[str]:
    differing = {one.reader for one in verdict.disagreements if not (or_may and one.kind == "unknown")}
    return set(verdict.readers) - differing


def _candidates(start: Folder, reference: LoaderReading) -> Iterator[Folder]:
    """From the smallest change to the largest."""
    base = class_choice.with_named_class(start, reference)
    if repairs.may_help(read_all(base)):
        base = base.with_json(names.CONFIG, repairs.repaired(base, read_all(start), base.config))
    yield from (base.read_back(), stating.with_stated_tokens(base, reference).read_back())
    if reference.rust_form is None:
        return
    file = stating.with_stated_pipeline(base, reference).read_back()
    both = stating.with_stated_tokens(file, reference).read_back()
    yield from (file, both)
    for switches in class_choice.switch_settings(both, reference):
        yield both.with_json(names.CONFIG, both.config | switches).read_back()
    if class_choice.reason_to_keep(start, reference) is None:
        yield class_choice.with_generic_class(both, reference).read_back()


def _idle_settings(reference: LoaderReading) -> set[str]:
    """Settings that act only through the pipeline and the tokens, which are compared themselves."""
    twin = classes.named(reference.cls.name, reference.loader) or reference.cls
    own = {*reference.cls.defaults, *twin.defaults, "add_prefix_space", "legacy", "sp_model_kwargs"}
    return own - {"model_input_names", "padding_side"}


def _keeps(reference: LoaderReading, candidate: Folder) -> bool:
    after = read_all(candidate).working.get(reference.loader)
    if after is None:
        return False
    old, new = (replace(one, table=one.table_as_matched, matching_quirks={}) for one in (reference, after))
    rows = unequal(old, new) if reference.in_rust else unequal(reference, after)
    return not set(rows.old) - {"setting"} and set(rows.keys("setting")) <= _idle_settings(reference)


def _proved(edit: Edit, candidate: Folder, reference: LoaderReading, after: Verdict) -> Edit:
    """The reference sees no change. The others may, and one that starts to load the folder must agree."""
    others = [loader for loader in LOADERS if loader is not reference.loader]
    welcome = [loader for loader in others if after.readers.get(loader.name, "same") == "same"]
    return edit.then(
        candidate,
        Allow(READING_ASPECTS, others),
        Allow(["newcomer"], welcome),
        Allow(["setting"], [reference.loader], _idle_settings(reference)),
        # Flags that it shows but does not act on give way to those that it does act on.
        Allow(["flags", "matching"], [reference.loader], reference.matching_quirks),
        Allow(["tokenizer.json"]),
    )
