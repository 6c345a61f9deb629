"""One folder's change in the journal: a line of JSON, then the original bytes of each file in turn."""

import hashlib
import json
import os
from collections.abc import Iterable
from typing import BinaryIO, Literal

import msgspec

from migrator.errors import TokmigError
from migrator.writing.metadata import Metadata

FORMAT = 2
Action = Literal["command", "undo", "redo"]


class Entry(msgspec.Struct, omit_defaults=True):
    """`size`, `mode`, `owner` and `attributes` are the original's. `size` is None where its bytes are not here."""

    name: str
    size: int | None
    mode: int | None
    written_sha256: str | None
    owner: tuple[int, int] | None = None
    attributes: dict[str, str] = {}
    # Files that are moved or streamed have a stamp in place of a hash. The paths are relative to the folder, or
    # absolute in the journal: where the original was moved to, and where the file now in its place came from.
    written_stamp: str | None = None
    kept_at: str | None = None
    taken_from: str | None = None

    @property
    def metadata(self) -> Metadata | None:
        return None if self.mode is None else Metadata(self.mode, self.owner, self.attributes)


class Record(msgspec.Struct):
    """Format 1 has the fields up to `files`."""

    format: int
    run: str
    folder: str
    created_folders: list[str]
    files: list[Entry]
    command: str = ""
    action: Action = "command"
    # By which the folder is known after a move.
    inode: int | None = None
    # Of the tokenizer files that the change left alone, by which another model at the same path is told apart.
    fingerprints: dict[str, str] = {}


def digest(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def write(stream: BinaryIO, record: Record, originals: Iterable[bytes]) -> None:
    # The standard encoder, because a path need not be valid Unicode.
    stream.writelines([json.dumps(msgspec.to_builtins(record)).encode(), b"\n", *originals])


def read_header(stream: BinaryIO) -> Record | None:
    """None for a record that was cut short: its run was stopped before it changed anything."""
    try:
        header = json.loads(stream.readline())
        if header["format"] > FORMAT:
            raise TokmigError("a later tokmig wrote this journal record", stream.name, "Upgrade tokmig")
        record = msgspec.convert(header, Record)
    except (ValueError, KeyError, TypeError, msgspec.ValidationError):
        return None
    whole = stream.tell() + sum(entry.size or 0 for entry in record.files) == os.fstat(stream.fileno()).st_size
    return record if whole else None


def load(path: str) -> tuple[Record, list[bytes | None]] | None:
    """A record and the original of each of its files."""
    with open(path, "rb") as stream:
        if (record := read_header(stream)) is None:
            return None
        return (record, [None if entry.size is None else stream.read(entry.size) for entry in record.files])
