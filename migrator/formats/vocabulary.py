"""Vocabularies, in which a few special tokens can be looked up without building the whole table."""

import base64
import binascii
import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import msgspec

from migrator import limits
from migrator.errors import FileError
from migrator.formats import jsontext
from migrator.formats.folder import File
from migrator.model import Token

# A token that would get this id or a higher one has an id that no file can tell.
UNKNOWN_IDS = limits.HIGHEST_ID + 1
# Special tokens sit at one end of a vocabulary or the other.
_EDGE_BYTES = 16_384
_MOST_SCANS = 16
_ID_AFTER_KEY = re.compile(rb"\s*:\s*(\d{1,10})\s*[,}]")


class Vocabulary:
    """Token texts and their ids. A subclass gives `ids`, and may answer `_peek` more cheaply."""

    def __init__(self, ids: dict[str, int] | None = None) -> None:
        self._found: dict[str, int] = {}
        if ids is not None:
            self.ids = self._found = ids

    @cached_property
    def ids(self) -> dict[str, int]:
        raise NotImplementedError

    @cached_property
    def size(self) -> int:
        return len(self.ids)

    def is_copy_of(self, other: "Vocabulary") -> bool:
        """True only where that is plain without comparing the tokens."""
        return self is other

    def id_of(self, text: str) -> int | None:
        if (found := self._found.get(text)) is not None:
            return found
        if "ids" not in self.__dict__ and (found := self._peek(text)) is not None:
            self._found[text] = found
            return found
        self._found = self.ids
        return self._found.get(text)

    def _peek(self, text: str) -> int | None:
        return None


class StatedVocabulary(Vocabulary):
    """Stands in for a missing vocabulary. Stated ids are taken as true, and other tokens follow from `size`."""

    def __init__(self, table: dict[int, Token], size: int = UNKNOWN_IDS) -> None:
        super().__init__({token.content: token_id for token_id, token in table.items()})
        self.size = size


def by_position(texts: Sequence[str]) -> dict[str, int]:
    return dict(zip(texts, range(len(texts)), strict=True))


class Deferred(Vocabulary):
    """A file's vocabulary, which is not read until a lookup needs it."""

    def __init__(self, file: File, parser: Callable[[File], Vocabulary]) -> None:
        super().__init__()
        self._file, self._parser = file, parser

    @cached_property
    def ids(self) -> dict[str, int]:
        return self._file.parsed(self._parser).ids

    def is_copy_of(self, other: Vocabulary) -> bool:
        return isinstance(other, Deferred) and (self._file is other._file or self._file.data == other._file.data)

    def id_of(self, text: str) -> int | None:
        return self._file.parsed(self._parser).id_of(text)


class JsonVocabulary(Vocabulary):
    """`data` is a JSON file, and `data[start:end]` is an object of ids or Unigram's list of [piece, score]."""

    def __init__(self, data: bytes, start: int, end: int, place: str) -> None:
        super().__init__()
        self._span, self._place = (data, start, end), place
        self.is_scored = data.startswith(b"[", start)

    @cached_property
    def entries(self) -> Any:
        data, start, end = self._span
        kind = list[tuple[str, float]] if self.is_scored else dict[str, int]
        try:
            entries = msgspec.json.decode(memoryview(data)[start:end], type=kind)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            jsontext.explain(data, self._place)
            raise FileError(f"the vocabulary is malformed ({error})", self._place) from None
        if not self.is_scored and len(entries) != self._strings_between(start, end):
            jsontext.explain(data, self._place)  # a duplicate key
        return entries

    @cached_property
    def ids(self) -> dict[str, int]:
        return by_position([piece for piece, _ in self.entries]) if self.is_scored else self.entries

    @cached_property
    def size(self) -> int:
        return self._strings_between(*self._span[1:]) if self.is_scored else len(self.ids)

    def is_copy_of(self, other: Vocabulary) -> bool:
        if self is other or not isinstance(other, JsonVocabulary):
            return self is other
        (data, start, end), (theirs, their_start, their_end) = self._span, other._span
        return end - start == their_end - their_start and theirs.startswith(memoryview(data)[start:end], their_start)

    def _strings_between(self, start: int, end: int) -> int:
        data = self._span[0]
        quotes, at = data.count(b'"', start, end), start
        while (at := data.find(b"\\", at, end) + 2) > 1:
            quotes -= data.startswith(b'"', at - 1)
        return quotes // 2

    def _peek(self, text: str) -> int | None:
        if not text or text[0] in ",: \t\r\n":  # the needle could then start at another string's closing quote
            return None
        data, start, end = self._span
        needle = jsontext.encode(json.encoder.encode_basestring(text))
        head = min(end, start + _EDGE_BYTES)
        at = data.rfind(needle, max(start, end - _EDGE_BYTES), end)
        if at < 0:
            at = data.rfind(needle, start, head)
        if at < 0 or data.startswith(b"\\", at - 1):
            return None
        if not self.is_scored:
            match = _ID_AFTER_KEY.match(data, at + len(needle))
            return int(match[1]) if match else None
        return self._strings_between(start, at) if at < head else self.size - self._strings_between(at, end)


class LineVocabulary(Vocabulary):
    """`vocab.txt`: a token a line."""

    def __init__(self, file: File) -> None:
        super().__init__()
        text = jsontext.with_plain_line_ends(file.text)
        if not text.strip():
            raise FileError("the file is empty", f"{file.place}:1", "Download or copy it again")
        self._lines = "\n" + text.removesuffix("\n") + "\n"

    @cached_property
    def ids(self) -> dict[str, int]:
        return by_position(self._lines[1:-1].split("\n"))

    def _peek(self, text: str) -> int | None:
        at = self._lines.rfind(f"\n{text}\n") if len(self._found) < _MOST_SCANS and "\n" not in text else -1
        return None if at < 0 else self._lines.count("\n", 0, at)


def json_vocabulary(file: File) -> Vocabulary:
    """`vocab.json`."""
    data = file.utf8.strip()
    try:
        valid = data.startswith(b"{") and msgspec.json.decode(data, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        valid = False
    if not valid:
        jsontext.explain(file.utf8, file.place)
    return JsonVocabulary(data, 0, len(data), file.place)


def tiktoken_vocabulary(file: File) -> Vocabulary:
    """Lines of base64 bytes and their rank."""
    ids = {}
    for number, line in enumerate(file.data.splitlines(), 1):
        if line.strip():
            try:
                piece, rank = line.split()
                ids[base64.b64decode(piece).decode(errors="surrogateescape")] = int(rank)
            except (ValueError, binascii.Error):
                raise FileError("this is not a tiktoken rank line", f"{file.place}:{number}") from None
    return Vocabulary(ids)


def merges_of(file: File) -> list[str]:
    lines = jsontext.with_plain_line_ends(file.text).split("\n")
    return [line for line in lines[lines[0].startswith("#version") :] if line]
