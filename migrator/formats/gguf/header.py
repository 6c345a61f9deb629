"""A GGUF header as data, and as bytes again."""

import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple

from migrator.errors import FileError
from migrator.formats.gguf.values import Type, Value, packed_text
from migrator.wording import quoted

MAGIC = b"GGUF"
# The magic number, the version, and the numbers of tensors and keys.
START = struct.Struct("<4sIQQ")

# By key: its new value, or None to remove it.
KeyChanges = dict[str, Value | None]

_USUAL_ALIGNMENT = 32
_PYTHON_TYPES = {Type.STRING: str, Type.BOOL: bool, Type.FLOAT32: float, Type.FLOAT64: float, Type.ARRAY: list}
_IN_WORDS = {str: "text", bool: "true or false", int: "a whole number", float: "a number"}
# By ggml's number for a tensor type: the weights in a block, and the block's bytes.
_BLOCKS = {
    0: (1, 4),
    1: (1, 2),
    24: (1, 1),
    25: (1, 2),
    26: (1, 4),
    27: (1, 8),
    28: (1, 8),
    30: (1, 2),
    43: (1, 1),
    2: (32, 18),
    3: (32, 20),
    6: (32, 22),
    7: (32, 24),
    8: (32, 34),
    9: (32, 36),
    20: (32, 18),
    39: (32, 17),
    10: (256, 84),
    11: (256, 110),
    12: (256, 144),
    13: (256, 176),
    14: (256, 210),
    15: (256, 292),
    16: (256, 66),
    17: (256, 74),
    18: (256, 98),
    19: (256, 50),
    21: (256, 110),
    22: (256, 82),
    23: (256, 136),
    29: (256, 56),
    34: (256, 54),
    35: (256, 66),
    40: (64, 36),
    41: (128, 18),
    42: (64, 18),
}


class Tensor(NamedTuple):
    """`shape` starts with the length of a row. `offset` counts from the start of the tensor data."""

    shape: tuple[int, ...]
    type: int
    offset: int

    @property
    def end(self) -> int:
        """Of a type that is newer than tokmig, only the start is known."""
        weights, size = _BLOCKS.get(self.type, (1, 0))
        return self.offset + prod(self.shape) // weights * size


@dataclass(frozen=True)
class Header:
    place: str
    version: int
    values: Mapping[str, Value]
    tensors: Mapping[str, Tensor]
    # The list of tensors as the file spells it, and where it ends.
    tensor_bytes: memoryview
    end: int
    file_size: int

    @property
    def alignment(self) -> int:
        alignment: int = self.get("general.alignment", int, _USUAL_ALIGNMENT)
        if not 0 < alignment <= 2**24 or alignment.bit_count() != 1:
            raise FileError(f"`general.alignment` is {alignment}, not a small power of two", self.place)
        return alignment

    @property
    def data_start(self) -> int:
        return self.end + -self.end % self.alignment

    def get(self, key: str, kind: type, default: Any = None) -> Any:
        value = self.values.get(key)
        if value is None:
            return default
        if _PYTHON_TYPES.get(value.type, int) is not kind:
            raise FileError(f"{quoted(key)} must be {_IN_WORDS[kind]}, and is of type {value.type.name}", self.place)
        return value.decoded()

    def get_list(self, key: str, *kinds: type) -> list[Any] | None:
        value = self._list(key, kinds)
        return None if value is None else list(value.items())

    def iter_texts(self, key: str) -> Iterator[str]:
        value = self._list(key, [str])
        return iter(() if value is None else value.items())

    def _list(self, key: str, kinds: Sequence[type]) -> Value | None:
        value = self.values.get(key)
        if value and (value.item_type is None or _PYTHON_TYPES.get(value.item_type, int) not in kinds):
            raise FileError(f"{quoted(key)} must be a list in which each item is {_IN_WORDS[kinds[0]]}", self.place)
        return value

    def changed(self, changes: KeyChanges) -> "Header":
        """The other keys keep their bytes and their order."""
        return replace(self, values={key: value for key, value in {**self.values, **changes}.items() if value})

    def as_bytes(self) -> bytes:
        """All that comes before the tensor data."""
        pieces: list[bytes | memoryview] = [START.pack(MAGIC, self.version, len(self.tensors), len(self.values))]
        for key, value in self.values.items():
            pieces += [packed_text(key), struct.pack("<I", value.type), value.data]
        pieces.append(self.tensor_bytes)
        return b"".join([*pieces, bytes(-sum(map(len, pieces)) % self.alignment)])
