"""A tokenizer folder, read on demand, on which changes can be tried without touching the disk."""

import codecs
import os
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, Self, TypeVar

from migrator import limits
from migrator.errors import FileError, LimitError
from migrator.formats import jsontext, names
from migrator.formats.jsontext import Json
from migrator.formats.large_file import LargeFile

T = TypeVar("T")
FileChanges = dict[str, bytes | None]


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


class File:
    """A file's bytes, and whatever has been parsed from them. `source` is the bytes, or gives a path to them."""

    def __init__(self, name: str, place: str, source: bytes | Callable[[], str]) -> None:
        self.name, self.place, self._source = name, place, source
        self._parsed: dict[Callable[[File], Any], Any] = {}
        self._stamp: tuple[int, int, int] | None = None

    @classmethod
    def at(cls, path: str, name: str) -> Self:
        return cls(name, path, lambda: path)

    @property
    def has_changed_on_disk(self) -> bool:
        """Since it was first read, if it was."""
        if self._stamp is None or isinstance(self._source, bytes):
            return False
        try:
            return _stamp(os.stat(self._source())) != self._stamp
        except FileNotFoundError:
            return True

    def _read(self, size: int = -1) -> bytes:
        if isinstance(self._source, bytes):
            return self._source
        limit = limits.VOCABULARY_BYTES if names.is_vocabulary(self.name) else limits.CONFIG_BYTES
        try:
            with open(self._source(), "rb", buffering=0) as stream:
                status = os.fstat(stream.fileno())
                self._stamp = self._stamp or _stamp(status)
                if status.st_size > limit:
                    raise LimitError(f"the file is over the limit of {limit // limits.MEGABYTE} MB", self.place)
                return stream.read(size)
        except OSError as error:
            raise FileError(f"cannot be read ({error.strerror})", self.place) from None

    @cached_property
    def data(self) -> bytes:
        return self._read()

    @cached_property
    def _opening(self) -> bytes:
        """Enough to tell a pointer and an encoding by, so that a vocabulary which nothing parses is not read."""
        is_at_hand = isinstance(self._source, bytes) or "data" in self.__dict__
        return self.data if is_at_hand else self._read(len(jsontext.LFS_POINTER))

    @cached_property
    def is_pointer(self) -> bool:
        return self._opening.startswith(jsontext.LFS_POINTER)

    @cached_property
    def text(self) -> str:
        return jsontext.to_text(self.data, self.place)

    @cached_property
    def is_plain_utf8(self) -> bool:
        """False for a byte-order mark or UTF-16, which tokmig reads and the loaders do not."""
        return not self._opening.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")) and 0 not in self._opening[:4]

    @property
    def is_utf16(self) -> bool:
        """Unlike a byte-order mark, this stops a loader in any kind of file."""
        return not (self.is_plain_utf8 or self._opening.startswith(codecs.BOM_UTF8))

    @property
    def utf8(self) -> bytes:
        return self.data if self.is_plain_utf8 else jsontext.encode(self.text)

    @cached_property
    def json(self) -> Json:
        return jsontext.parse_object(self.text, self.place)

    @property
    def text_with_mark(self) -> str:
        """Loaders take a byte-order mark for text, so it starts a vocabulary's first line and every prompt."""
        return ("\ufeff" if self.data.startswith(codecs.BOM_UTF8) else "") + self.text

    def parsed(self, parser: "Callable[[File], T]") -> T:
        """What is parsed must not keep the file: the cycle would hold megabytes until the collector runs."""
        if parser not in self._parsed:
            self._parsed[parser] = parser(self)
        found: T = self._parsed[parser]
        return found


def same_bytes(one: File | None, other: File | None) -> bool:
    return one is other or (one is not None and other is not None and one.data == other.data)


class _Edited(File):
    """A JSON file with a new value. It is spelt out only when its bytes are wanted, so edits in a row are cheap."""

    def __init__(self, name: str, place: str, old: File | None, value: Json) -> None:
        super().__init__(name, place, b"")
        self._model: File | None = old._model if isinstance(old, _Edited) else old
        self.json = value

    def _read(self, size: int = -1) -> bytes:
        if self._model is None:
            return jsontext.dump(self.json)
        return jsontext.encode(jsontext.edited(self._model.text, self._model.json, self.json))


class Folder:
    """`place` names the folder in messages. `others` are the entries beside the tokenizer's files, such as weights."""

    def __init__(
        self,
        place: str,
        files: Mapping[str, File],
        others: Mapping[str, LargeFile] | None = None,
        is_pipeline_part: Callable[[], bool] = bool,
    ) -> None:
        self.place, self.files, self.others = place, files, others or {}
        # Whether it is a component of a diffusers pipeline, asked only when that matters.
        self.is_pipeline_part = is_pipeline_part
        self._derived: dict[object, Any] = {}

    def remember(self, key: object, derive: Callable[[], T]) -> T:
        """What `derive` makes of this folder, worked out once. It must not keep the folder: see `File.parsed`."""
        if key not in self._derived:
            self._derived[key] = derive()
        found: T = self._derived[key]
        return found

    @classmethod
    def at(cls, path: str) -> Self:
        files, others, prefixes = {}, {}, [""]
        for prefix in prefixes:
            for entry in list(os.scandir(os.path.join(path, prefix))):
                name = prefix + entry.name
                if name == names.MORE_TEMPLATES and entry.is_dir(follow_symlinks=False):
                    prefixes.append(f"{name}/")
                elif names.belongs_to_tokenizer(name) and entry.is_file():
                    files[name] = File.at(entry.path, name)
                elif name in names.MARKERS:
                    raise FileError("this is a broken link or not a regular file", entry.path, "Restore the file")
                else:
                    others[name] = LargeFile.at(entry.path)
        index = os.path.join(path, os.pardir, names.PIPELINE_INDEX)
        return cls(path, dict(sorted(files.items())), others, partial(os.path.isfile, index))

    def __contains__(self, name: object) -> bool:
        return name in self.files

    def __getitem__(self, name: str) -> File:
        return self.files[name]

    def place_of(self, name: str) -> str:
        return self.files[name].place if name in self.files else os.path.join(self.place, name)

    def json(self, name: str) -> Json:
        """The file's object, or an empty one where there is no such file. Never change it: it is shared."""
        return self.files[name].json if name in self.files else {}

    @property
    def config(self) -> Json:
        return self.json(names.CONFIG)

    def with_changes(self, changes: Mapping[str, bytes | None]) -> "Folder":
        files = {name: file for name, file in self.files.items() if name not in changes}
        files |= {name: File(name, self.place_of(name), data) for name, data in changes.items() if data is not None}
        return Folder(self.place, files, self.others, self.is_pipeline_part)

    def with_json(self, name: str, value: Json) -> "Folder":
        """The folder once JSON file `name` holds `value`, in the style that it has now."""
        return Folder(
            self.place,
            {**self.files, name: _Edited(name, self.place_of(name), self.files.get(name), value)},
            self.others,
            self.is_pipeline_part,
        )

    def read_back(self) -> "Folder":
        """The folder with its edits spelt out as bytes, to be parsed anew. Proofs go by this."""
        edited = {name: file.data for name, file in self.files.items() if isinstance(file, _Edited)}
        return self.with_changes(edited) if edited else self

    def changes_from(self, old: "Folder") -> FileChanges:
        changes: FileChanges = {name: None for name in old.files if name not in self.files}
        for name, file in self.files.items():
            if name not in old or (file is not old[name] and file.data != old[name].data):
                changes[name] = file.data
        return changes
