"""Writes and compares large files in bounded memory."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from typing import BinaryIO

from migrator import limits
from migrator.errors import WriteError
from migrator.formats.large_file import Span, StreamedFile

_CHUNK = limits.MEGABYTE
# Small enough for Ctrl-C to be felt at once.
_KERNEL_CHUNK = 256 * limits.MEGABYTE
_NO_KERNEL_COPY = (errno.EXDEV, errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP, errno.EPERM)


def refuse_if_no_room(directory: str, needed: int) -> None:
    if needed > (free := shutil.disk_usage(directory).free):
        cause = (
            f"there is not enough disk space: the output needs {-(-needed // limits.MEGABYTE):,} MB "
            f"and {free // limits.MEGABYTE:,} MB are free, so nothing was written"
        )
        raise WriteError(cause, directory, "Free some space, or choose another `--out`")


def write(file: StreamedFile, stream: BinaryIO, place: str) -> None:
    for part in file.parts():
        if isinstance(part, Span):
            if os.path.realpath(part.path) == os.path.realpath(place):
                raise WriteError("this is the input, which is never changed in place", place, "Choose another `--out`")
            stream.flush()
            stream.writelines(_chunks(_copy_in_kernel(part, stream.fileno())))
        else:
            stream.write(part)
    stream.flush()
    if (size := os.fstat(stream.fileno()).st_size) != file.size:
        raise WriteError(f"this came to {size:,} bytes instead of {file.size:,}, so nothing was written", place)


def _copy_in_kernel(span: Span, descriptor: int) -> Span:
    """Copies as much as the system will without passing it through this process, and returns the rest."""
    path, start, length = span
    if sys.platform == "linux":
        with open(path, "rb", buffering=0) as source:
            # sendfile also works between file systems. Not every build of Python has copy_file_range.
            copiers: list[Callable[[int], int]] = [lambda count: os.sendfile(descriptor, source.fileno(), start, count)]
            if hasattr(os, "copy_file_range"):
                copiers.insert(0, lambda count: os.copy_file_range(source.fileno(), descriptor, count, start))
            for copy in copiers:
                try:
                    while length and (copied := copy(min(length, _KERNEL_CHUNK))):
                        start, length = start + copied, length - copied
                except OSError as error:
                    if error.errno not in _NO_KERNEL_COPY:
                        raise
    return Span(path, start, length)


def _chunks(span: Span) -> Iterator[bytes]:
    left = span.length
    with open(span.path, "rb") as source:
        source.seek(span.start)
        while left:
            if not (chunk := source.read(min(left, _CHUNK))):
                raise WriteError("this got shorter while tokmig was reading it, so nothing was written", span.path)
            left -= len(chunk)
            yield chunk


def is_at(file: StreamedFile, path: str) -> bool:
    """Whether the file at `path` has these very bytes. It stops at the first that differs."""
    if os.path.getsize(path) != file.size:
        return False
    with open(path, "rb") as present:
        return all(present.read(len(chunk)) == chunk for chunk in chunks_of(file))


def chunks_of(file: StreamedFile) -> Iterator[bytes]:
    for part in file.parts():
        yield from _chunks(part) if isinstance(part, Span) else [part]
