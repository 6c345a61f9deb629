"""Changes to one directory."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from migrator import limits
from migrator.compare.proof import Edit
from migrator.errors import WriteError
from migrator.formats.folder import Folder
from migrator.formats.large_file import StreamedFile
from migrator.writing import disk, streaming
from migrator.writing.metadata import Metadata, like_neighbours

# Weights are never held in memory, nor is any other file that is copied or removed, past this size.
_MOST_HELD = limits.CONFIG_BYTES


class OnDisk(NamedTuple):
    """A file that is moved whole and never read. A large one that is the user's does not leave its folder."""

    path: str
    stamp: str | None
    is_users: bool = True

    @classmethod
    def at(cls, path: str, is_users: bool = True) -> "OnDisk":
        return cls(path, disk.stamp(path), is_users)


class Change(NamedTuple):
    """None stands for no file. Without `metadata`, a file keeps that of the one that it replaces."""

    name: str
    before: bytes | OnDisk | None
    after: bytes | StreamedFile | OnDisk | None
    metadata: Metadata | None = None


@dataclass
class Plan:
    """`source` is the folder that the plan was worked out from, which must not change before it is applied."""

    directory: str
    changes: list[Change]
    source: Folder | None = None
    # For copies of private files, the most that their permissions may allow.
    widest_modes: Mapping[str, int] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [change.name for change in self.changes]

    def path_of(self, change: Change) -> str:
        return os.path.join(self.directory, change.name)

    def diff(self) -> str:
        return "".join(line for change in self.changes for line in _diff(self.path_of(change), change))


def in_place(edit: Edit, aliases: Mapping[str, str]) -> Plan:
    old, new = edit.original, edit.folder
    changes = sorted(new.changes_from(old).items())
    found = []
    for name, data in changes:
        before = old[name].data if name in old else None
        metadata = like_neighbours(file.place for file in old.files.values()) if before is None else None
        found.append(Change(aliases.get(name, name), before, data, metadata))
    return Plan(old.place, found, old)


def over(directory: str, files: Mapping[str, bytes | StreamedFile | None]) -> Plan:
    """The plan that leaves these files in `directory`, whatever it holds now."""
    changes = (_change_to(os.path.join(directory, name), name, files[name]) for name in sorted(files))
    return Plan(directory, [change for change in changes if change and change.before != change.after])


def _change_to(path: str, name: str, wanted: bytes | StreamedFile | None) -> Change | None:
    size_now = os.path.getsize(path) if _is_there(path) else None
    sizes = (size_now or 0, wanted.size if isinstance(wanted, StreamedFile) else 0)
    is_large = name.endswith((".safetensors", ".gguf")) or max(sizes) > _MOST_HELD
    if isinstance(wanted, StreamedFile) and not is_large:
        wanted = b"".join(streaming.chunks_of(wanted))
    if size_now is None:
        return Change(name, None, wanted)
    if isinstance(wanted, StreamedFile):
        return None if streaming.is_at(wanted, path) else Change(name, OnDisk.at(path), wanted)
    return Change(name, OnDisk.at(path) if is_large and wanted is None else read_if_there(path), wanted)


def _is_there(path: str) -> bool:
    if os.path.isfile(path):
        return True
    if os.path.exists(path):
        raise WriteError("this is in the way, and is not a regular file", path)
    return False


def read_if_there(path: str) -> bytes | None:
    if not _is_there(path):
        return None
    with open(path, "rb", buffering=0) as stream:
        return stream.read()


def _text(content: object) -> str | None:
    """None for what is not text."""
    try:
        return "" if content is None else content.decode() if isinstance(content, bytes) else None
    except UnicodeDecodeError:
        return None


def _diff(path: str, change: Change) -> Iterator[str]:
    from migrator.writing.line_diff import unified

    label = f"{path}\t" if " " in path else path  # `patch` reads a name up to a tab, or else up to a space
    labels = [os.devnull if data is None else label for data in (change.before, change.after)]
    old, new = _text(change.before), _text(change.after)
    if old is None or new is None:
        yield f"Binary files {labels[0]} and {labels[1]} differ\n"
    else:
        yield f"--- {labels[0]}\n+++ {labels[1]}\n"
        yield from unified(old, new)
