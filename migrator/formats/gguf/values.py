"""A GGUF value: its type and its bytes, which are decoded only when asked for."""

import io
import struct
from collections.abc import Iterable, Iterator, Sequence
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
        return list(self.items()) if self.type is Type.ARRAY else next(iter(self.items()))

    def items(self) -> Iterable[Any]:
        kind, data = self.type, memoryview(self.data)
        if self.item_type is not None:
            kind, data = self.item_type, data[ARRAY_HEAD.size :]
        return _texts(bytes(data)) if kind is Type.STRING else struct.unpack(f"<{self.item_count}{CODES[kind]}", data)


def packed_text(text: str) -> bytes:
    data = text.encode(errors="surrogateescape")
    return LENGTH.pack(len(data)) + data


def _packed(kind: Type, items: Sequence[Any]) -> bytes:
    if kind is Type.STRING:
        packed = io.BytesIO()
        packed.writelines(map(packed_text, items))  # `join` would hold every piece at once
        return packed.getvalue()
    return struct.pack(f"<{len(items)}{CODES[kind]}", *items)


def _texts(data: bytes) -> Iterator[str]:
    end, size, length_at = 0, len(data), LENGTH.unpack_from
    while end < size:
        start = end + 8
        end = start + length_at(data, end)[0]
        # Some vocabularies hold raw bytes, which must come back as they were.
        yield data[start:end].decode("utf-8", "surrogateescape")
