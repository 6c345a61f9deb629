"""A file on the Hub as a seekable stream, which fetches only the ranges that are read."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from huggingface_hub import constants
from huggingface_hub.utils import build_hf_headers, get_session, hf_raise_for_status  # type: ignore[attr-defined]

from migrator.errors import HubError
from migrator.limits import GGUF_HEADER_BYTES, MEGABYTE
from migrator.locations.hub.client import patiently

# Each request that goes on where the last one ended is twice as large, so that a long header takes few of them.
_FIRST_BLOCK = MEGABYTE // 8
_LARGEST_BLOCK = 4 * MEGABYTE


class RangeReader(io.RawIOBase):
    def __init__(self, url: str, place: str) -> None:
        self._url, self._place = url, place
        self._position = 0
        self._size: int | None = None
        self._block, self._block_start = b"", 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._file_size()
        elif whence == io.SEEK_CUR:
            offset += self._position
        if offset < 0:
            raise ValueError("negative seek position")
        self._position = offset
        return offset

    def readinto(self, buffer: Any) -> int:
        if self._size is not None and self._position >= self._size:
            return 0
        block_end = self._block_start + len(self._block)
        if not self._block_start <= self._position < block_end:
            ahead = min(2 * len(self._block), _LARGEST_BLOCK) if self._position == block_end else 0
            self._load(self._position, max(len(buffer), ahead, _FIRST_BLOCK))
        data = memoryview(self._block)[self._position - self._block_start :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def _file_size(self) -> int:
        if self._size is None:
            self._load(0, _FIRST_BLOCK)
        if self._size is None:
            raise HubError("the server does not say how large this file is", self._place, "Download it first")
        return self._size

    def _load(self, start: int, length: int) -> None:
        self._block = patiently(lambda: self._fetch(start, length), self._place)
        self._block_start = start

    def _fetch(self, start: int, length: int) -> bytes:
        wanted = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        with _streamed(self._url, build_hf_headers() | wanted) as (response, chunks):
            if response.status_code == 416:  # past the end, which for an empty file is anywhere
                self._size = 0 if start == 0 else self._size
                return b""
            hf_raise_for_status(response)
            is_range = response.status_code == 206
            size = response.headers.get("Content-Range" if is_range else "Content-Length", "").rpartition("/")[2]
            self._size = int(size) if size.isdigit() else None
            # Some mirrors ignore the range and send the file from its start, which will do for a header.
            if not is_range and start > GGUF_HEADER_BYTES:
                raise HubError("the server does not send parts of a file", self._place, "Download it first")
            return _slice(chunks, 0 if is_range else start, length)


def _slice(chunks: Iterator[bytes], skip: int, length: int) -> bytes:
    data = bytearray()
    for chunk in chunks:
        data += chunk[skip:]
        skip = max(0, skip - len(chunk))
        if len(data) > length:
            break
    return bytes(data[:length])


@contextmanager
def _streamed(url: str, headers: dict[str, str]) -> Iterator[tuple[Any, Iterator[bytes]]]:
    """The response and its body, not yet read. huggingface_hub is built on requests before 1.0, and httpx since."""
    session: Any = get_session()
    options = {"headers": headers, "timeout": constants.HF_HUB_DOWNLOAD_TIMEOUT}
    if callable(session.stream):
        with session.stream("GET", url, **options) as response:
            if response.is_error:
                response.read()
            yield response, response.iter_bytes()
    else:
        with session.get(url, stream=True, **options) as response:
            yield response, response.iter_content(_FIRST_BLOCK)
