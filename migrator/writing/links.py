"""Symbolic links: which may be followed when a folder is copied, and which other folders share a file through one."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import PurePath

from migrator.errors import WriteError
from migrator.formats import names
from migrator.locations.location import holds_tokenizer
from migrator.writing import disk

_HUB_CACHE = re.compile(r"[\\/](models|datasets|spaces)--[^\\/]+[\\/](snapshots|blobs)([\\/]|$)")
# Stores that hold a model's files under their hashes: the Hub cache, git-annex and DVC.
_STORE = re.compile(
    r"/(models|datasets|spaces)--[^/]+/blobs/|/blobs/([0-9a-f]{2}/)*[0-9a-f]{40,64}$"
    r"|/\.git/annex/objects/|/\.dvc/cache/"
)
_NOT_SEARCHED = frozenset({".git", ".venv", "node_modules", "site-packages", "__pycache__"})


def in_hub_cache(real_path: str) -> bool:
    return _HUB_CACHE.search(real_path) is not None


def widest_modes(places: Mapping[str, str], trees: tuple[str, ...]) -> dict[str, int]:
    """For copies of the files at `places`, permissions that show them to nobody new. Refuses links out of `trees`."""
    modes = {}
    for name, place in places.items():
        if os.path.islink(place):
            target = os.path.realpath(place)
            if _STORE.search(PurePath(target).as_posix()):
                continue
            is_inside = any(_is_openly_inside(target, os.path.realpath(tree)) for tree in trees)
            if not (is_inside or _is_another_models(target, name)):
                cause = f"this is a link to {target}, outside the model's files, and copying it could publish that file"
                raise WriteError(cause, place, "If it belongs to the model, replace the link with a copy")
        if os.path.exists(place):
            modes[name] = os.stat(place).st_mode & disk.ANYONE | 0o600
    return modes


def _is_openly_inside(path: str, tree: str) -> bool:
    """Hidden files and folders, such as `.env` and `.git`, are no part of a model."""
    inside = PurePath(path).is_relative_to(tree)
    return inside and not any(part.startswith(".") for part in PurePath(path).relative_to(tree).parts)


def _is_another_models(path: str, name: str) -> bool:
    """Models often share a vocabulary or weights: the file of the same name in another model's folder."""
    folder, own_name = os.path.split(path)
    return own_name == name and not name.endswith(".py") and holds_tokenizer([entry.name for entry in _entries(folder)])


def links_to(path: str, trees: tuple[str, ...], run: str) -> list[str]:
    """The tokenizer files under `trees` that are links to `path`."""
    known = _links_under(trees, run)
    return known.get(os.path.realpath(path), []) if known else []


def links_beside(path: str) -> list[str]:
    """The same, for the folders next to this file's, and the one around them."""
    folder, name = os.path.split(target := os.path.realpath(path))
    parent = os.path.dirname(folder)
    folders = [parent, *(entry.path for entry in _entries(parent))]
    candidates = (os.path.join(other, name) for other in folders)
    return [link for link in candidates if os.path.islink(link) and os.path.realpath(link) == target]


@lru_cache(maxsize=1)
def _links_under(trees: tuple[str, ...], run: str) -> dict[str, list[str]]:
    """By target. It is searched for once in each run and process."""
    found: dict[str, list[str]] = {}
    folders = list(trees)
    while folders:
        for entry in _entries(folders.pop()):
            if entry.is_symlink():
                if names.belongs_to_tokenizer(entry.name):
                    found.setdefault(os.path.realpath(entry.path), []).append(entry.path)
            elif entry.is_dir() and entry.name not in _NOT_SEARCHED:
                folders.append(entry.path)
    return found


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    try:
        yield from list(os.scandir(folder))
    except OSError:
        return
