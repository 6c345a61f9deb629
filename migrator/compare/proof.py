"""The one proof. The write path takes nothing but an `Edit`, and an `Edit` grows only by steps that are proved."""

from collections.abc import Callable, Collection, Iterable, Mapping
from copy import copy

from migrator.compare.changes import READING_ASPECTS, Allow, Aspect, UnequalRows, by_loader, changes_between
from migrator.compare.differences import Difference
from migrator.compare.readings import encodes_like
from migrator.compare.renamed import Renames
from migrator.errors import ProofError, TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import Loader
from migrator.wording import some

__all__ = ["READING_ASPECTS", "Allow", "Aspect", "Edit", "noticed", "refuse"]

# Given one loader's readings before and after, the ways in which the second falls short of the edit's purpose.
Expectation = Callable[[LoaderReading, LoaderReading], Iterable[str]]


class Edit:
    """`folder` is `original` after steps that are each proved to change no more than they state."""

    def __init__(self, original: Folder) -> None:
        self.original = self.folder = original
        self._allowed = UnequalRows()

    def then(
        self,
        new: Folder,
        *allowed: Allow,
        renames: Mapping[str, str] | None = None,
        borrowed: BorrowedIds | None = None,
        expecting: Expectation | None = None,
        hint: str = "",
    ) -> "Edit":
        """The edit with one more step, judged on the very bytes that will be written. Raises ProofError."""
        old, new = self.folder, new.read_back()
        _refuse_config_beside_adapter(old, new)
        before, after = read_all(old, borrowed), read_all(new, borrowed)
        tokens = [token.content for token in before.best.table.values()] if renames and before.best else ()
        changes = changes_between(old, new, before, after, Renames(renames, tokens))
        step = copy(self)
        step.folder, step._allowed = new, changes.take(allowed)
        flaws = [
            *changes.differences(),
            *_new_refusals(before, after, allowed),
            *_odd_newcomers(before, after, allowed),
        ]
        refuse([*flaws, *_shortfalls(before, after, expecting)], old.place, hint)
        return step

    @property
    def last_changes(self) -> list[Difference]:
        """All that the last step changed, of what it was allowed to."""
        return self._allowed.differences()


def _given(aspect: Aspect, allowed: Iterable[Allow]) -> set[Loader]:
    return {loader for allow in allowed if aspect in allow.aspects for loader in allow.loaders}


def _new_refusals(before: Readings, after: Readings, allowed: Iterable[Allow]) -> Iterable[str]:
    """A loader that refuses a folder can still have a reading of it, and that may be unchanged."""
    for loader in before.working:
        refusal = after.loaded[loader].refusal if loader in after.loaded else None
        if refusal and loader not in _given("loading", allowed):
            yield f"{loader.name} would refuse it: {refusal}"


def _odd_newcomers(before: Readings, after: Readings, allowed: Iterable[Allow]) -> Iterable[str]:
    free = _given("newcomer", allowed)
    peers = [after.loaded[loader] for loader in before.working if loader in after.loaded]
    for loader, reading in after.working.items() if peers else ():
        if loader not in before.loaded and loader not in free and not any(encodes_like(reading, p) for p in peers):
            yield f"{loader.name} would load it, but encode differently"


def _shortfalls(before: Readings, after: Readings, expecting: Expectation | None) -> list[str]:
    found: dict[str, list[str]] = {}
    for loader, old in before.loaded.items():
        for shortfall in expecting(old, after.loaded[loader]) if expecting and loader in after.loaded else ():
            found.setdefault(shortfall, []).append(loader.name)
    return [f"in {some(loaders)}, {shortfall}" for shortfall, loaders in found.items()]


def noticed(before: Readings, after: Readings) -> list[Difference]:
    """All that changes for the loaders that could read the folder before."""
    return UnequalRows(by_loader(before, after, Renames())).differences()


def refuse(flaws: Collection[object], place: str, hint: str = "") -> None:
    if flaws:
        raise ProofError(f"the proof failed, so nothing was written: {some(map(str, flaws), most=3)}", place, hint)


def _refuse_config_beside_adapter(old: Folder, new: Folder) -> None:
    if names.ADAPTER_CONFIG in old and names.CONFIG not in old and names.CONFIG in new:
        cause = f"PEFT would resize the model's embeddings if it found a {names.CONFIG} beside this adapter"
        raise TokmigError(cause, old.place, "Work on the base model instead")
