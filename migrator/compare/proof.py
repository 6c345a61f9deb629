"""The one proof. The write path takes nothing but an `Edit`, and an `Edit` grows only by steps that are proved."""

from collections.abc import Callable, Collection, Container, Iterable, Mapping
from copy import copy
from typing import Literal, NamedTuple, get_args

from migrator.compare.differences import Difference, Unequal, merged
from migrator.compare.folders import unequal_files
from migrator.compare.readings import encodes_like, unequal
from migrator.compare.renamed import as_renamed
from migrator.errors import ProofError, TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.sources import BorrowedIds
from migrator.readers.transformers.versions import LOADERS, Loader
from migrator.wording import some

# What one loader sees. "source" is whether it has a vocabulary at all.
ReadingAspect = Literal[
    "role", "id", "flags", "matching", "list", "setting", "template", "automatic ids", "pipeline", "source",
    "vocabulary", "merges", "score",
]  # fmt: skip
# "loading" is a loader that stops loading the folder, and "newcomer" one that starts to but encodes in its own way.
Aspect = Literal[ReadingAspect, "loading", "newcomer", "stop", "model setting", "file"]
READING_ASPECTS: tuple[Aspect, ...] = get_args(ReadingAspect)
# Given one loader's readings before and after, the ways in which the second falls short of the edit's purpose.
Expectation = Callable[[LoaderReading, LoaderReading], Iterable[str]]


class Allow(NamedTuple):
    """What a step may change: these aspects, for these loaders. `rows` narrows it to some tokens, roles or keys."""

    aspects: Collection[Aspect]
    loaders: Collection[Loader] = LOADERS
    rows: Container[object] | None = None


class Edit:
    """`folder` is `original` after steps that are each proved to change no more than they state."""

    def __init__(self, original: Folder) -> None:
        self.original = self.folder = original
        self._allowed: dict[str, Unequal] = {}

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
        if renames:
            before, after = as_renamed(before, after, renames)
        step = copy(self)
        step.folder, step._allowed = new, {}
        unstated = {}
        for loader, rows in _rows(before, after).items():
            step._allowed[loader.name] = _split(rows, [allow for allow in allowed if loader in allow.loaders])
            unstated[loader.name] = rows.differences()
        files = unequal_files(old, new)
        step._allowed[""] = _split(files, allowed)
        flaws: list[object] = [*merged(unstated), *files.differences(), *_odd_newcomers(before, after, allowed)]
        refuse([*flaws, *_shortfalls(before, after, expecting)], old.place, hint)
        return step

    @property
    def last_changes(self) -> list[Difference]:
        """All that the last step changed, of what it was allowed to."""
        found = {name: rows.differences() for name, rows in self._allowed.items()}
        return found.pop("", []) + merged(found)


def _rows(before: Readings, after: Readings) -> dict[Loader, Unequal]:
    found = {}
    for loader, old in before.loaded.items():
        if loader in after.loaded:
            found[loader] = unequal(old, after.loaded[loader])
        else:
            found[loader] = Unequal()
            found[loader].add("loading", {"loading": "works"}, {"loading": f"fails: {after.failures[loader]}"})
    return found


def _split(rows: Unequal, allowed: Iterable[Allow]) -> Unequal:
    """Takes the allowed rows out of `rows`."""
    taken = Unequal()
    for allow in allowed if rows else ():
        for aspect in allow.aspects:
            rows.split_off(aspect, allow.rows, taken)
    return taken


def _odd_newcomers(before: Readings, after: Readings, allowed: Iterable[Allow]) -> Iterable[str]:
    free = {loader for allow in allowed if "newcomer" in allow.aspects for loader in allow.loaders}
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
    return merged({loader.name: rows.differences() for loader, rows in _rows(before, after).items()})


def refuse(flaws: Collection[object], place: str, hint: str = "") -> None:
    if flaws:
        raise ProofError(f"the proof failed, so nothing was written: {some(map(str, flaws), most=3)}", place, hint)


def _refuse_config_beside_adapter(old: Folder, new: Folder) -> None:
    if names.ADAPTER_CONFIG in old and names.CONFIG not in old and names.CONFIG in new:
        cause = f"PEFT would resize the model's embeddings if it found a {names.CONFIG} beside this adapter"
        raise TokmigError(cause, old.place, "Work on the base model instead")
