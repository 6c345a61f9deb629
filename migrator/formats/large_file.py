"""Files that are too large to hold in memory: weights and GGUF files."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import BinaryIO, NamedTuple


class LargeFile(NamedTuple):
    """`open` gives a seekable stream, which on the Hub fetches only the ranges that are read.

    `path` gives the whole file on this machine, and so downloads one that is on the Hub.
    """

    place: str
    open: Callable[[], BinaryIO]
    path: Callable[[], str]

    @classmethod
    def at(cls, path: str) -> "LargeFile":
        return cls(path, partial(_open, path), partial(str, path))


def _open(path: str) -> BinaryIO:
    return open(path, "rb")


class Span(NamedTuple):
    """Bytes of a file on this machine, to be copied as they are."""

    path: str
    start: int
    length: int


class StreamedFile(NamedTuple):
    """A file to be written, as its parts in order. They add up to `size`, and can be asked for more than once."""

    size: int
    parts: Callable[[], Iterator[bytes | Span]]
