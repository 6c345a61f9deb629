"""Finds tokenizer folders by their files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from migrator.errors import TokmigError, from_os_error
from migrator.formats import names
from migrator.formats.gguf.folder import is_gguf_name, model_name, models_among
from migrator.formats.large_file import LargeFile
from migrator.locations import sniff
from migrator.locations.hub.address import HUB as HUB
from migrator.locations.hub.address import Address
from migrator.locations.location import GgufLocation, Location, holds_tokenizer
from migrator.wording import some

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]

# The Hub cache marks a file as absent with an empty one under `.no_exist`.
_SKIPPED = frozenset({".git", ".hg", ".svn", ".no_exist", "node_modules", "site-packages", "__pycache__"})
_ENVIRONMENT_MARKERS = frozenset({"pyvenv.cfg", "conda-meta"})


def as_list(paths: Paths) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]


def locate_all(paths: Paths, skip: str | None = None, with_gguf: bool = False) -> Iterator[Location]:
    """With several paths, each one's own name leads the `relative` of its locations."""
    given = list(dict.fromkeys(as_list(paths)))
    if len(given) == 1:
        yield from locate(given[0], skip, with_gguf)
        return
    seen = set()
    for path in given:
        for location in locate(path, skip, with_gguf):
            if (place := os.path.abspath(location.place)) not in seen:  # two files of one folder, say
                seen.add(place)
                yield replace(location, relative=os.path.join(own_name(path), location.relative))


def own_name(path: str) -> str:
    if path.startswith(HUB):
        address = Address.parse(path)
        parts = f"{address.repository}/{address.inside}".split("/")
        return model_name(next((part for part in reversed(parts) if part.strip(".") and "*" not in part), ""))
    path = os.path.abspath(path)
    if is_gguf_name(path):
        return model_name(os.path.basename(path))
    if os.path.isfile(path):
        path = os.path.dirname(path) if _stands_for_its_folder(path) else os.path.splitext(path)[0]
    return os.path.basename(path)


def locate(path: str, skip: str | None = None, with_gguf: bool = False) -> Iterator[Location]:
    """Every location under `path`, in a stable order. What goes wrong becomes one that raises when it is opened.

    The GGUF files in a tree are given only `with_gguf`, or where it holds nothing else.
    """
    passed_over, found = [], False
    for location in _located(path, skip):
        if isinstance(location, GgufLocation) and not with_gguf:
            passed_over.append(location)
        else:
            found = True
            yield location
    if not found:
        yield from passed_over


def _located(path: str, skip: str | None) -> Iterator[Location]:
    try:
        if path.startswith(HUB):
            from migrator.locations.hub.repositories import hub_locations

            yield from hub_locations(path)
        elif os.path.isdir(path):
            yield from _tree(path, skip and os.path.realpath(skip))
        elif os.path.isfile(path):
            yield _file_location(path)
        else:
            raise TokmigError("no such file or folder", path, _hub_hint(path))
    except OSError as error:
        yield Location(path, error=from_os_error(error))
    except TokmigError as error:
        yield Location(path, error=error)


def _hub_hint(path: str) -> str:
    """For a model's name as transformers takes it, or the address of its page."""
    if page := re.match(r"(?:https?://[^/]+/|hf:/?)((?:spaces/|datasets/)?[^/]+/[^/?#]+)", path):
        path = page[1]
    elif path.count("/") != 1 or not path[0].isalnum() or os.path.isdir(os.path.dirname(path)):
        return ""
    return f"For a model on the Hub, write {HUB}{path}"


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
    if kind == sniff.GGUF:
        beside = filter(is_gguf_name, os.listdir(directory))
        parts = next(model for model in models_among({name, *beside}) if name in model)
        return _gguf_location(os.path.dirname(path), parts, "")
    if kind == sniff.PRESET:
        raise TokmigError("this is a preset, not a tokenizer", path, "Expand it with `tokmig generate`")
    return Location(path, directory=directory, aliases={kind: name})


def _gguf_location(directory: str, parts: list[str], relative: str) -> GgufLocation:
    files = {name: LargeFile.at(os.path.join(directory, name)) for name in parts}
    return GgufLocation(files[parts[0]].place, relative, directory or os.curdir, parts=files)


def _gguf_models(directory: str, entries: Iterable[str]) -> list[list[str]]:
    """Not the `._` files that macOS leaves beside a file, nor what is no regular file and might never end."""
    named = (name for name in entries if is_gguf_name(name) and not name.startswith("._"))
    return models_among(name for name in named if os.path.isfile(os.path.join(directory, name)))


def _tree(root: str, skip: str | None) -> Iterator[Location]:
    found = found_gguf = False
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
        for parts in _gguf_models(directory, entries):
            found_gguf = True
            yield _gguf_location(directory, parts, os.path.join(relative, parts[0]))
        below = sorted(
            (name for name, is_folder in entries.items() if is_folder and name not in _SKIPPED), reverse=True
        )
        pending += [(os.path.join(directory, name), os.path.join(relative, name)) for name in below]
    if not found and any(map(names.is_vocabulary, os.listdir(root))):
        yield Location(root, directory=root)
    elif not (found or found_gguf):
        hint = f"A tokenizer folder holds {names.CONFIG}, {names.MAP} or {names.TOKENIZER}"
        raise TokmigError("there is no tokenizer in or under this folder", root, hint)
