"""Changes to one directory, as bytes."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from migrator.compare.proof import Edit
from migrator.errors import WriteError
from migrator.formats.folder import Changes, Folder


class Change(NamedTuple):
    """None stands for no file."""

    name: str
    before: bytes | None
    after: bytes | None


@dataclass
class Plan:
    """`source` is the folder that the plan was worked out from, which must not change before it is applied."""

    directory: str
    changes: list[Change]
    source: Folder | None = None

    @property
    def names(self) -> list[str]:
        return [change.name for change in self.changes]

    def diff(self) -> str:
        return "".join(line for change in self.changes for line in _diff(self.directory, change))


def in_place(edit: Edit, aliases: Mapping[str, str]) -> Plan:
    old, new = edit.original, edit.folder
    changes = sorted(new.changes_from(old).items())
    found = [Change(aliases.get(name, name), old[name].data if name in old else None, data) for name, data in changes]
    return Plan(old.place, found, old)


def over(directory: str, files: Changes) -> Plan:
    """The plan that leaves `files` in `directory`, whatever it holds now."""
    changes = (Change(name, read_if_there(os.path.join(directory, name)), files[name]) for name in sorted(files))
    return Plan(directory, [change for change in changes if change.before != change.after])


def read_if_there(path: str) -> bytes | None:
    if not os.path.isfile(path):
        if os.path.exists(path):
            raise WriteError("this is in the way, and is not a regular file", path)
        return None
    with open(path, "rb", buffering=0) as stream:
        return stream.read()


def _diff(directory: str, change: Change) -> Iterator[str]:
    from migrator.writing.line_diff import unified

    path = os.path.join(directory, change.name)
    label = f"{path}\t" if " " in path else path  # `patch` reads a name up to a tab, or else up to a space
    labels = [os.devnull if data is None else label for data in (change.before, change.after)]
    try:
        old, new = ((data or b"").decode() for data in (change.before, change.after))
    except UnicodeDecodeError:
        yield f"Binary files {labels[0]} and {labels[1]} differ\n"
    else:
        yield f"--- {labels[0]}\n+++ {labels[1]}\n"
        yield from unified(old, new)
