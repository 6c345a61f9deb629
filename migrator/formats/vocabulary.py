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
from migrator.formats.folder import File, same_bytes
from migrator.model import Token

# A token that would get this id or a higher one has an id that no file can tell.
UNKNOWN_IDS = limits.HIGHEST_ID + 1
Merge = tuple[str, str]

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

    @property
    def merges(self) -> list[Merge] | None:
        """None where the model has none."""
        return None

    @property
    def scores(self) -> dict[str, float]:
        return {}

    @property
    def options(self) -> dict[str, Any]:
        """Whatever else in the vocabulary's file decides how text is split."""
        return {}

    def is_copy_of(self, other: "Vocabulary") -> bool:
        """True only where the same tokens, merges, scores and options are plain without comparing them."""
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

    def __init__(self, file: File, parser: Callable[[File], Vocabulary], merges: File | None = None) -> None:
        super().__init__()
        self._file, self._parser, self._merges = file, parser, merges

    @property
    def merges(self) -> list[Merge] | None:
        return self._merges.parsed(merges_of) if self._merges else None

    @cached_property
    def ids(self) -> dict[str, int]:
        return self._file.parsed(self._parser).ids

    def is_copy_of(self, other: Vocabulary) -> bool:
        return isinstance(other, Deferred) and all(
            map(same_bytes, (self._file, self._merges), (other._file, other._merges))
        )

    def id_of(self, text: str) -> int | None:
        return self._file.parsed(self._parser).id_of(text)


class JsonVocabulary(Vocabulary):
    """`data` is a JSON file, and `data[start:end]` is an object of ids or Unigram's list of [piece, score]."""

    def __init__(self, data: bytes, start: int, end: int, place: str, merges: tuple[int, int] = (0, 0)) -> None:
        super().__init__()
        self._merges_span = merges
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
        ours, theirs = memoryview(self._span[0]), other._span[0]
        spans = (self._span[1:], other._span[1:]), (self._merges_span, other._merges_span)
        return all(
            end - start == to - at and theirs.startswith(ours[start:end], at) for (start, end), (at, to) in spans
        )

    @cached_property
    def merges(self) -> list[Merge] | None:
        data, (start, end) = self._span[0], self._merges_span
        if start == end:
            return None
        try:
            merges = msgspec.json.decode(memoryview(data)[start:end], type=list[str | Merge])
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            jsontext.explain(data, self._place)
            raise FileError(f"`model.merges` is malformed ({error})", self._place) from None
        return [merge.partition(" ")[::2] if isinstance(merge, str) else merge for merge in merges]

    @cached_property
    def scores(self) -> dict[str, float]:
        return dict(self.entries) if self.is_scored else {}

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


def merges_of(file: File) -> list[Merge]:
    lines = jsontext.with_plain_line_ends(file.text).split("\n")
    return [line.partition(" ")[::2] for line in lines[lines[0].startswith("#version") :] if line]
