"""Reads a GGUF header from a stream. Each count and length is checked before anything is read for it."""

import io
import os
import struct
from typing import Any, BinaryIO

from migrator import limits
from migrator.errors import FileError, LimitError
from migrator.formats.gguf.header import MAGIC, START, Header, Tensor
from migrator.formats.gguf.values import ARRAY_HEAD, CODES, LENGTH, Type, Value
from migrator.formats.jsontext import LFS_POINTER
from migrator.wording import quoted

_VERSIONS = (2, 3)
_LONGEST_NAME = 2**16 - 1
_MOST_DIMENSIONS = 4
# Enough for a small vocabulary in one read. A read may be a request to the Hub, so later ones grow.
_FIRST_READ, _LARGEST_READ = 2 * limits.MEGABYTE, 16 * limits.MEGABYTE
_AGAIN = "Download or copy it again"


def read_header(stream: BinaryIO, place: str) -> Header:
    file_size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    return _with_whole_tensors(_Parser(bytearray(), stream, place, file_size).header())


def header_in(start: bytes, place: str, file_size: int) -> Header:
    """Of a file that begins with `start`."""
    return _with_whole_tensors(_Parser(start, io.BytesIO(), place, file_size).header())


def _with_whole_tensors(header: Header) -> Header:
    place, file_size = header.place, header.file_size
    needed = header.data_start + max((tensor.end for tensor in header.tensors.values()), default=0)
    if header.tensors and needed > file_size:
        cause = f"this GGUF file is cut off: it has {file_size:,} bytes, and its tensors need {needed:,}"
        raise FileError(cause, place, _AGAIN)
    return header


class _Parser:
    """`data` is what has been read so far, and `stream` has the rest."""

    def __init__(self, data: bytes | bytearray, stream: BinaryIO, place: str, file_size: int) -> None:
        self._stream, self._place, self._file_size = stream, place, file_size
        self._data, self._at = data, 0
        self._items_left = limits.GGUF_ITEMS
        self._reading = "its start"

    def header(self) -> Header:
        version, tensor_count, key_count = self._start()
        spans: dict[str, tuple[Type, int, int]] = {}
        for number in range(1, key_count + 1):
            self._reading = f"key {number}"
            key = self._name()
            if key in spans:
                raise self._damaged(f"{quoted(key)} comes twice")
            self._reading = quoted(key)
            kind, start = self._type(*self._take("<I")), self._at
            self._skip(kind, 1, depth=0)
            spans[key] = kind, start, self._at
        self._reading, tensors_start = "the list of tensors", self._at
        tensors = dict(self._tensor() for _ in range(tensor_count))
        if len(tensors) < tensor_count:
            raise self._damaged("a name comes twice")
        view = memoryview(self._data).toreadonly()
        values = {key: Value(kind, view[start:end]) for key, (kind, start, end) in spans.items()}
        return Header(self._place, version, values, tensors, view[tensors_start : self._at], self._at, self._file_size)

    def _start(self) -> tuple[int, int, int]:
        self._load(min(self._file_size, len(LFS_POINTER)))
        if self._data.startswith(LFS_POINTER):
            raise FileError("this is a Git LFS pointer, not the GGUF file", self._place, "Run `git lfs pull`")
        if not self._data:
            raise FileError("this GGUF file is empty", self._place, _AGAIN)
        if not MAGIC.startswith(self._data[:4]):
            cause = f"this is not a GGUF file: its magic number is {bytes(self._data[:4])!r}, not {MAGIC!r}"
            raise FileError(cause, self._place, _AGAIN)
        _, version, tensor_count, key_count = self._take(START.format)
        if version >> 24 in _VERSIONS and not version % 2**24:
            hint = "Convert it with `gguf-convert-endian FILE little`"
            raise FileError("this GGUF file is big-endian, which tokmig does not read", self._place, hint)
        if version not in _VERSIONS:
            raise FileError(f"this is GGUF version {version}, and tokmig reads versions 2 and 3", self._place)
        self._check_count(tensor_count, "tensors", limits.GGUF_ENTRIES)
        self._check_count(key_count, "keys", limits.GGUF_ENTRIES)
        return version, tensor_count, key_count

    def _tensor(self) -> tuple[str, Tensor]:
        name, (dimensions,) = self._name(), self._take("<I")
        if dimensions > _MOST_DIMENSIONS:
            raise self._damaged(f"{quoted(name)} has {dimensions:,} dimensions")
        *shape, kind, offset = self._take(f"<{dimensions}QIQ")
        return name, Tensor(tuple(shape), kind, offset)

    def _name(self) -> str:
        (length,) = self._take(LENGTH.format)
        if length > _LONGEST_NAME:
            raise self._damaged(f"a name is {length:,} bytes long")
        name: bytes = self._take(f"{length}s")[0]
        return name.decode(errors="surrogateescape")

    def _type(self, number: int) -> Type:
        if number > max(Type):
            raise self._damaged(f"there is no value type {number}")
        return Type(number)

    def _skip(self, kind: Type, count: int, depth: int) -> None:
        if kind is Type.STRING:
            self._skip_texts(count)
        elif kind is Type.ARRAY:
            if depth > limits.NESTING:
                raise self._damaged(f"lists are nested over {limits.NESTING} deep")
            for _ in range(count):
                number, items = self._take(ARRAY_HEAD.format)
                item_type = self._type(number)
                self._check_count(items, "items", limits.GGUF_ENTRIES if item_type is Type.ARRAY else limits.GGUF_ITEMS)
                self._items_left -= items
                if self._items_left < 0:
                    raise LimitError(
                        f"the lists here are over the limit of {limits.GGUF_ITEMS:,} items in all", self._place
                    )
                self._skip(item_type, items, depth + 1)
        else:
            self._at += count * struct.calcsize(f"<{CODES[kind]}")
            self._load(self._at)

    def _skip_texts(self, count: int) -> None:
        """Nearly all of a header is read in this loop."""
        data, at, length_at = self._data, self._at, LENGTH.unpack_from
        last_loaded = len(data) - 8
        for _ in range(count):
            if at > last_loaded:
                self._load_text(at + 8)
                last_loaded = len(data) - 8
            at += 8 + length_at(data, at)[0]
        self._load_text(at)
        self._at = at

    def _load_text(self, end: int) -> None:
        if end - len(self._data) > limits.GGUF_TEXT_BYTES:
            raise self._damaged(f"a text is over the limit of {limits.GGUF_TEXT_BYTES // limits.MEGABYTE} MB")
        self._load(end)

    def _check_count(self, count: int, things: str, limit: int) -> None:
        if count > limit:
            raise self._damaged(f"it claims {count:,} {things}, over the limit of {limit:,}")

    def _take(self, layout: str) -> tuple[Any, ...]:
        start = self._at
        self._at += struct.calcsize(layout)
        self._load(self._at)
        return struct.unpack_from(layout, self._data, start)

    def _load(self, end: int) -> None:
        """Makes sure that the first `end` bytes are in memory."""
        if limits.GGUF_HEADER_BYTES < end <= self._file_size:
            megabytes = limits.GGUF_HEADER_BYTES // limits.MEGABYTE
            raise LimitError(f"this GGUF header is over the limit of {megabytes} MB", self._place)
        while end > len(self._data):
            wanted = min(max(len(self._data), _FIRST_READ), _LARGEST_READ, self._file_size - len(self._data))
            more = self._stream.read(wanted) if end <= self._file_size else b""
            if not more:
                cause = f"this GGUF file is cut off or damaged: it ends at byte {self._file_size:,}, in {self._reading}"
                raise FileError(cause, self._place, _AGAIN)
            self._data += more

    def _damaged(self, fault: str) -> FileError:
        return FileError(f"this GGUF file is damaged in {self._reading}: {fault}", self._place, _AGAIN)
