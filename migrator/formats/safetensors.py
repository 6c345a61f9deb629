"""The header of one safetensors file: which tensors it holds, and where."""

import math
import os
from collections.abc import Iterable
from typing import Annotated, NamedTuple

import msgspec

from migrator import limits
from migrator.errors import FileError, LimitError
from migrator.formats import jsontext
from migrator.formats.large_file import LargeFile
from migrator.wording import quoted

# The bytes of one number, for the types whose values tokmig reads and writes.
FLOAT_BYTES = {"F64": 8, "F32": 4, "F16": 2, "BF16": 2}

_METADATA = "__metadata__"
_LENGTH_BYTES = 8
_AGAIN = "Download or copy it again"
_Count = Annotated[int, msgspec.Meta(ge=0)]


class _Entry(msgspec.Struct):
    dtype: str
    shape: tuple[_Count, ...]
    data_offsets: tuple[_Count, _Count]


_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])
_ENTRY = msgspec.json.Decoder(_Entry)


class Tensor(NamedTuple):
    """`start` and `length` are in bytes, from the beginning of the file that is called `file`."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    file: str
    start: int
    length: int


class Header(NamedTuple):
    """`tensors` are in the order of their data, and `metadata` is JSON as the file spells it."""

    tensors: list[Tensor]
    metadata: bytes | None
    file_size: int


def read_header(file: LargeFile, name: str) -> Header:
    try:
        with file.open() as stream:
            opening = stream.read(len(jsontext.LFS_POINTER))
            size = stream.seek(0, os.SEEK_END)
            length = _header_length(opening, size, file.place)
            stream.seek(_LENGTH_BYTES)
            text = stream.read(length)
    except OSError as error:
        raise FileError(f"cannot be read ({error.strerror or error})", file.place) from None
    data_start = _LENGTH_BYTES + length
    try:
        members = _MEMBERS.decode(text)
        metadata = members.pop(_METADATA, None)
        entries = {key: _ENTRY.decode(member) for key, member in members.items()}
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise FileError(f"the safetensors header is damaged ({error})", file.place, _AGAIN) from None
    tensors = []
    for key, entry in sorted(entries.items(), key=lambda item: item[1].data_offsets):
        begin, end = entry.data_offsets
        tensors.append(Tensor(key, entry.dtype, entry.shape, name, data_start + begin, end - begin))
    _check_layout(tensors, data_start, size, file.place)
    return Header(tensors, None if metadata is None else bytes(metadata), size)


def _header_length(opening: bytes, size: int, place: str) -> int:
    if opening == jsontext.LFS_POINTER:
        raise jsontext.pointer_error(place)
    if size <= _LENGTH_BYTES:
        raise FileError("the file is cut off" if size else "the file is empty", place, _AGAIN)
    if opening[_LENGTH_BYTES] != ord("{"):
        raise FileError("this is not a safetensors file", place, _AGAIN)
    length = int.from_bytes(opening[:_LENGTH_BYTES], "little")
    if length > limits.SAFETENSORS_HEADER_BYTES:
        limit = limits.SAFETENSORS_HEADER_BYTES // limits.MEGABYTE
        raise LimitError(f"the safetensors header is over the limit of {limit} MB", place)
    if _LENGTH_BYTES + length > size:
        raise FileError("the file is cut off inside its header", place, _AGAIN)
    return length


def _check_layout(tensors: list[Tensor], position: int, size: int, place: str) -> None:
    """The safetensors library, too, wants the tensors to fill the file with no gap or overlap."""
    for tensor in tensors:
        is_float = tensor.dtype in FLOAT_BYTES
        fits_shape = not is_float or tensor.length == math.prod(tensor.shape) * FLOAT_BYTES[tensor.dtype]
        if tensor.start != position or tensor.length < 0 or not fits_shape:
            cause = f"the safetensors header is damaged (the offsets of {quoted(tensor.name)} do not fit)"
            raise FileError(cause, place, _AGAIN)
        position += tensor.length
    if position > size:
        raise FileError(f"the file is cut off: it has {size:,} of its {position:,} bytes", place, _AGAIN)
    if position < size:
        raise FileError(f"the file has {size - position:,} bytes after its last tensor", place, _AGAIN)


def header_bytes(tensors: Iterable[Tensor], metadata: bytes | None) -> bytes:
    """All that comes before the data, in a file that holds these tensors one after another."""
    members: dict[str, object] = {} if metadata is None else {_METADATA: msgspec.Raw(metadata)}
    position = 0
    for tensor in tensors:
        members[tensor.name] = _Entry(tensor.dtype, tensor.shape, (position, position + tensor.length))
        position += tensor.length
    text = msgspec.json.encode(members)
    text += b" " * (-len(text) % 8)  # keeps the data aligned
    return len(text).to_bytes(_LENGTH_BYTES, "little") + text
