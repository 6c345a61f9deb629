"""A GGUF value: its type and its bytes, which are decoded only when asked for."""

import struct
from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

LENGTH = struct.Struct("<Q")
ARRAY_HEAD = struct.Struct("<IQ")


class Type(IntEnum):
    UINT8, INT8, UINT16, INT16, UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY, UINT64, INT64, FLOAT64 = range(13)


# The `struct` code of each type of fixed size.
CODES = {kind: code for kind, code in zip(Type, "BbHhIif?--Qqd", strict=True) if code != "-"}


class Value(NamedTuple):
    type: Type
    data: bytes | memoryview

    @classmethod
    def of(cls, kind: Type, value: Any) -> "Value":
        return cls(kind, _packed(kind, [value]))

    @classmethod
    def array_of(cls, kind: Type, items: Sequence[Any]) -> "Value":
        return cls(Type.ARRAY, ARRAY_HEAD.pack(kind, len(items)) + _packed(kind, items))

    @property
    def item_type(self) -> Type | None:
        return Type(ARRAY_HEAD.unpack_from(self.data)[0]) if self.type is Type.ARRAY else None

    @property
    def item_count(self) -> int:
        return int(ARRAY_HEAD.unpack_from(self.data)[1]) if self.type is Type.ARRAY else 1

    def decoded(self) -> Any:
        """A number, flag or text, or a list of such."""
        if self.type is not Type.ARRAY:
            return _unpacked(self.type, self.data, 1)[0]
        kind, count = ARRAY_HEAD.unpack_from(self.data)
        return _unpacked(Type(kind), self.data[ARRAY_HEAD.size :], count)


def packed_text(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    return LENGTH.pack(len(data)) + data


def _packed(kind: Type, items: Sequence[Any]) -> bytes:
    if kind is Type.STRING:
        return b"".join(map(packed_text, items))
    return struct.pack(f"<{len(items)}{CODES[kind]}", *items)


def _unpacked(kind: Type, view: bytes | memoryview, count: int) -> list[Any]:
    if kind is not Type.STRING:
        return list(struct.unpack(f"<{count}{CODES[kind]}", view))
    data, texts, end, length_at = bytes(view), [], 0, LENGTH.unpack_from
    for _ in range(count):
        start = end + 8
        end = start + length_at(data, end)[0]
        # Some vocabularies hold raw bytes, which must come back as they were.
        texts.append(data[start:end].decode("utf-8", "surrogateescape"))
    return texts
