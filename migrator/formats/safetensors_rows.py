"""A tensor's rows as numbers, and numbers as its bytes. This imports numpy, so import it only where it is needed."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from migrator.formats.safetensors import Tensor

Numbers = NDArray[np.floating[Any]]

# numpy has no BF16, which is the upper half of an F32.
_STORED_AS = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
# Small enough to stay in the processor's cache while it is converted and summed.
_BLOCK_BYTES = 256 * 1024


def as_numbers(data: bytes, dtype: str) -> Numbers:
    stored = np.frombuffer(data, _STORED_AS[dtype])
    if dtype == "BF16":
        widened = stored.astype(np.uint32)
        widened <<= 16
        return widened.view(np.float32)
    return _every_half().take(stored.view("<u2")) if dtype == "F16" else stored


@cache
def _every_half() -> Numbers:
    """Looking an F16 up is four times as fast as numpy's own conversion."""
    return np.arange(2**16, dtype=np.uint16).view(np.float16).astype(np.float32)


def as_bytes(numbers: Numbers, dtype: str) -> bytes:
    if dtype != "BF16":
        return numbers.astype(_STORED_AS[dtype]).tobytes()
    bits = numbers.astype(np.float32).view(np.uint32)
    nearest_even = bits + 0x7FFF + ((bits >> 16) & 1)
    return (nearest_even >> 16).astype(_STORED_AS[dtype]).tobytes()


def _read(stream: BinaryIO, tensor: Tensor, first: int, count: int) -> Numbers:
    row_bytes = tensor.length // tensor.shape[0]
    stream.seek(tensor.start + first * row_bytes)
    return as_numbers(stream.read(count * row_bytes), tensor.dtype).reshape(count, -1)


def read_rows(stream: BinaryIO, tensor: Tensor, ids: Iterable[int]) -> Numbers:
    """These rows, of which there must be some. Neighbours are read together, since a read may be a request."""
    runs = (list(run) for _, run in groupby(enumerate(ids), key=lambda pair: pair[1] - pair[0]))
    return np.concatenate([_read(stream, tensor, run[0][1], len(run)) for run in runs])


def blocks_of_rows(stream: BinaryIO, tensor: Tensor) -> Iterator[tuple[int, Numbers]]:
    """The whole tensor a few rows at a time, with the id of each block's first row."""
    rows = tensor.shape[0]
    step = max(1, _BLOCK_BYTES * rows // tensor.length)
    for first in range(0, rows, step):
        yield first, _read(stream, tensor, first, min(step, rows - first))
