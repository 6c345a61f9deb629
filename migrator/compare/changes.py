"""All that differs between two folders, for the proof and for `verify` alike."""

from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from migrator.compare.differences import Difference, Unequal, merged
from migrator.compare.files import unequal_bytes, unequal_file
from migrator.compare.folders import is_model_config, unequal_configs
from migrator.compare.readings import unequal
from migrator.compare.renamed import Renames
from migrator.formats import names
from migrator.formats.folder import Folder, same_bytes
from migrator.readers.transformers import classes
from migrator.readers.transformers.loader_reading import Readings
from migrator.readers.transformers.versions import LOADERS, Loader

# What one reader sees. "source" is whether it has a vocabulary at all.
ReadingAspect = Literal[
    "role", "id", "flags", "matching", "list", "setting", "template", "automatic ids", "pipeline", "source",
    "vocabulary", "merges", "score",
]  # fmt: skip
# "loading" is a reader that stops loading the folder, and "newcomer" one that starts to but encodes in its own way.
# "tokenizer.json" is anything about that file as it reads alone, and "file" the bytes of one that is not modelled.
Aspect = Literal[ReadingAspect, "loading", "newcomer", "stop", "model setting", "file", "tokenizer.json"]
READING_ASPECTS: tuple[Aspect, ...] = get_args(ReadingAspect)

_OF_NO_LOADER = ("stop", "model setting", "file")
_CONFIGS = (names.CONFIG, names.MAP, names.ADDED, names.PROCESSOR_TEMPLATE)


class Allow(NamedTuple):
    """What a step may change: these aspects, for these loaders. `rows` narrows it to some tokens, roles or keys.

    Only where it is for all loaders does it cover a file read alone.
    """

    aspects: Collection[Aspect]
    loaders: Collection[Loader] = LOADERS
    rows: Container[object] | None = None


@dataclass
class UnequalRows:
    """Unequal rows: as each loader reads the folder, as each vocabulary file reads alone, and in the other configs."""

    by_loader: dict[Loader, Unequal] = field(default_factory=dict)
    by_file: dict[str, Unequal] = field(default_factory=dict)
    in_configs: Unequal = field(default_factory=Unequal)

    def take(self, allowed: Iterable[Allow]) -> "UnequalRows":
        """Takes the allowed rows out, and returns them."""
        taken = UnequalRows(
            {loader: Unequal() for loader in self.by_loader}, {name: Unequal() for name in self.by_file}
        )
        for allow in allowed:
            for loader, rows in self.by_loader.items():
                _move(rows, taken.by_loader[loader], allow.aspects if loader in allow.loaders else (), allow.rows)
            is_for_all = all(loader in allow.loaders for loader in LOADERS)
            aspects = [aspect for aspect in allow.aspects if is_for_all or aspect in _OF_NO_LOADER]
            _move(self.in_configs, taken.in_configs, aspects, allow.rows)
            for name, rows in self.by_file.items():
                whole = name == names.TOKENIZER and "tokenizer.json" in allow.aspects
                _move(rows, taken.by_file[name], list(rows.old) if whole else aspects, allow.rows)
        return taken

    def differences(self) -> list[Difference]:
        """Each once. What only a file read alone shows names that file."""
        found = merged({loader.name: rows.differences() for loader, rows in self.by_loader.items()})
        told = {(difference.aspect, difference.subject) for difference in found}
        for name, rows in self.by_file.items():
            found += [d for d in _in_file(name, rows) if (d.aspect, d.subject) not in told]
        return found + self.in_configs.differences()


def _move(rows: Unequal, into: Unequal, aspects: Iterable[str], keys: Container[object] | None) -> None:
    for aspect in aspects if rows else ():
        rows.split_off(aspect, keys, into)


def _in_file(name: str, rows: Unequal) -> Iterator[Difference]:
    differences = rows.differences()
    for difference in differences:
        if name not in difference.subject:
            yield difference._replace(loaders=(name,))
        elif difference.aspect != "file" or len(differences) == 1:  # beside the others, a digest says nothing new
            yield difference


def changes_between(old: Folder, new: Folder, before: Readings, after: Readings, renames: Renames) -> UnequalRows:
    changed = [name for name in {**old.files, **new.files} if not same_bytes(old.files.get(name), new.files.get(name))]
    changes = UnequalRows(by_loader(before, after, renames), {}, unequal_configs(old, new, changed))
    # A file that a rename has left alone may be one that it missed.
    for name in filter(_is_read_alone, {**old.files, **new.files} if renames else changed):
        files = old.files.get(name), new.files.get(name)
        rows = unequal_file(name, *files, renames)
        if not rows and not renames and name in unmodelled(old, before) | unmodelled(new, after):
            rows = unequal_bytes(name, *files)
        changes.by_file[name] = rows
    for rows in (*changes.by_loader.values(), *changes.by_file.values(), changes.in_configs):
        renames.drop_from(rows)
    return changes


def by_loader(before: Readings, after: Readings, renames: Renames) -> dict[Loader, Unequal]:
    found = {}
    for loader, old in before.loaded.items():
        if loader in after.loaded:
            found[loader] = unequal(*renames.readings(old, after.loaded[loader]))
        else:
            found[loader] = Unequal()
            found[loader].add("loading", {"loading": "works"}, {"loading": f"fails: {after.failures[loader]}"})
    return found


def _is_read_alone(name: str) -> bool:
    return not (name in _CONFIGS or is_model_config(name) or name.endswith(".jinja"))


def unmodelled(folder: Folder, readings: Readings) -> set[str]:
    """The files that some code reads in a way of its own, so that even their spelling may count."""
    files: Mapping[str, object] = folder.files if classes.has_own_code(folder) else {}
    opened = (name for reading in readings.loaded.values() for name in reading.unmodelled)
    return {*files, *opened} - {names.TOKENIZER}
