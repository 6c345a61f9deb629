"""Finds tokenizer folders by their files."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from migrator.errors import TokmigError, from_os_error
from migrator.formats import names
from migrator.locations import sniff
from migrator.locations.location import Location, holds_tokenizer
from migrator.wording import some

HUB = "hf://"
PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]

# The Hub cache marks a file as absent with an empty one under `.no_exist`.
_SKIPPED = frozenset({".git", ".hg", ".svn", ".no_exist", "node_modules", "site-packages", "__pycache__"})
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})


def as_list(paths: Paths) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]


def locate_all(paths: Paths, skip: str | None = None) -> Iterator[Location]:
    """With several paths, each one's own name leads the `relative` of its locations."""
    given = list(dict.fromkeys(as_list(paths)))
    if len(given) == 1:
        yield from locate(given[0], skip)
        return
    seen = set()
    for path in given:
        for location in locate(path, skip):
            if (place := os.path.abspath(location.place)) not in seen:  # two files of one folder, say
                seen.add(place)
                yield replace(location, relative=os.path.join(own_name(path), location.relative))


def own_name(path: str) -> str:
    if path.startswith(HUB):
        return next(
            (part for part in reversed(path.partition("@")[0].split("/")) if part.strip(".") and "*" not in part), ""
        )
    path = os.path.abspath(path)
    if os.path.isfile(path):
        path = os.path.dirname(path) if _stands_for_its_folder(path) else os.path.splitext(path)[0]
    return os.path.basename(path)


def locate(path: str, skip: str | None = None) -> Iterator[Location]:
    """Every location under `path`, in a stable order. What goes wrong becomes one that raises when it is opened."""
    try:
        if path.startswith(HUB):
            from migrator.locations.hub.repositories import hub_locations

            yield from hub_locations(path)
        elif os.path.isdir(path):
            yield from _tree(path, skip and os.path.realpath(skip))
        elif os.path.isfile(path):
            yield _file_location(path)
        else:
            hint = f"For a model on the Hub, write {HUB}{path}" if path.count("/") == 1 and path[0].isalnum() else ""
            raise TokmigError("no such file or folder", path, hint)
    except OSError as error:
        yield Location(path, error=from_os_error(error))
    except TokmigError as error:
        yield Location(path, error=error)


def locate_one(path: PathLike) -> Location:
    """The tokenizer at `path` itself, or else the only one under it."""
    locations = locate(os.fspath(path))
    first = next(locations)
    if first.relative and (more := list(islice(locations, 3))):
        found = some(location.relative for location in (first, *more))
        raise TokmigError(f"this holds several tokenizers, such as {found}", os.fspath(path), "Name one of them")
    return first


def _stands_for_its_folder(path: str) -> bool:
    name = os.path.basename(path)
    # Vocabularies go by many names, and a map may be saved under one of them.
    if "vocab" in name and name.endswith(".json") and name != names.VOCAB_JSON:
        with suppress(TokmigError):
            return sniff.format_of(path) not in (names.MAP, names.CONFIG, names.ADDED)
    return bool(names.belongs_to_tokenizer(name))


def _file_location(path: str) -> Location:
    directory, name = os.path.split(path)
    directory = directory or os.curdir
    if _stands_for_its_folder(path):
        return Location(directory, directory=directory)
    kind = sniff.format_of(path)
    if kind == sniff.PRESET:
        raise TokmigError("this is a preset, not a tokenizer", path, "Expand it with `tokmig generate`")
    return Location(path, directory=directory, aliases={kind: name})


def _tree(root: str, skip: str | None) -> Iterator[Location]:
    found = False
    pending = [(root, "")]
    while pending:
        directory, relative = pending.pop()
        try:
            entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in os.scandir(directory)}
        except OSError as error:
            found = True
            yield Location(directory, relative, error=from_os_error(error))
            continue
        if relative and (
            not _ENVIRONMENT_MARKERS.isdisjoint(entries) or (skip and os.path.realpath(directory) == skip)
        ):
            continue
        if holds_tokenizer(entries):
            found = True
            yield Location(directory, relative, directory)
        below = sorted(
            (name for name, is_folder in entries.items() if is_folder and name not in _SKIPPED), reverse=True
        )
        pending += [(os.path.join(directory, name), os.path.join(relative, name)) for name in below]
    if not found:
        if not any(map(names.is_vocabulary, os.listdir(root))):
            hint = f"A tokenizer folder holds {names.CONFIG}, {names.MAP} or {names.TOKENIZER}"
            raise TokmigError("there is no tokenizer in or under this folder", root, hint)
        yield Location(root, directory=root)
