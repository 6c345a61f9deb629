"""Vocabularies, in which a few special tokens can be looked up without building the whole table."""

import base64
import binascii
import json
import re
from collections.abc import Sequence
from functools import cached_property

import msgspec

from migrator.errors import FileError
from migrator.files import jsontext
from migrator.files.folder import File

# Special tokens sit at one end of a vocabulary or the other.
_EDGE_BYTES = 16_384
_MOST_SCANS = 16
_ESCAPE = re.compile(rb"\\.")
_ID_AFTER_KEY = re.compile(rb"\s*:\s*(\d{1,10})\s*[,}]")


class Vocabulary:
    """Token texts and their ids. A subclass gives `ids`, and may answer `_peek` more cheaply."""

    def __init__(self, ids: dict[str, int] | None = None) -> None:
        self._peeked: dict[str, int] = {}
        if ids is not None:
            self.ids = ids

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
        if "ids" not in self.__dict__:
            found = self._peeked[text] if text in self._peeked else self._peek(text)
            if found is not None:
                self._peeked[text] = found
                return found
        return self.ids.get(text)

    def _peek(self, text: str) -> int | None:
        return None


def by_position(texts: Sequence[str]) -> dict[str, int]:
    return dict(zip(texts, range(len(texts)), strict=True))


class JsonVocabulary(Vocabulary):
    """`data[start:end]` is valid JSON: an object of ids, or Unigram's list of [piece, score]."""

    def __init__(self, data: bytes, start: int, end: int, place: str) -> None:
        super().__init__()
        self._data, self._start, self._end, self._place = data, start, end, place
        self.is_scored = data[start : start + 1] == b"["

    @cached_property
    def entries(self) -> dict[str, int] | list[tuple[str, float]]:
        kind = list[tuple[str, float]] if self.is_scored else dict[str, int]
        try:
            return msgspec.json.decode(memoryview(self._data)[self._start : self._end], type=kind)  # type: ignore[no-any-return]
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise FileError(f"the vocabulary is malformed ({error})", self._place) from None

    @cached_property
    def ids(self) -> dict[str, int]:
        entries = self.entries
        return entries if isinstance(entries, dict) else {piece: index for index, (piece, _) in enumerate(entries)}

    @cached_property
    def size(self) -> int:
        return self._strings_between(self._start, self._end) if self.is_scored else len(self.ids)

    def is_copy_of(self, other: Vocabulary) -> bool:
        if self is other or not isinstance(other, JsonVocabulary):
            return self is other
        return self._data[self._start : self._end] == other._data[other._start : other._end]

    def _strings_between(self, start: int, end: int) -> int:
        escaped = _ESCAPE.findall(self._data, start, end).count(b'\\"')
        return (self._data.count(b'"', start, end) - escaped) // 2

    def _peek(self, text: str) -> int | None:
        if not text or text[0] in ",: \t\r\n":  # the needle could then start at another string's closing quote
            return None
        data, needle = self._data, jsontext.encode(json.dumps(text, ensure_ascii=False))
        tail, head = max(self._start, self._end - _EDGE_BYTES), min(self._end, self._start + _EDGE_BYTES)
        at = data.rfind(needle, tail, self._end)
        if at < 0:
            at = data.rfind(needle, self._start, head)
        if at < 0 or data[at - 1 : at] == b"\\":
            return None
        if not self.is_scored:
            match = _ID_AFTER_KEY.match(data, at + len(needle))
            return int(match[1]) if match else None
        return self._strings_between(self._start, at) if at < head else self.size - self._strings_between(at, self._end)


class LineVocabulary(Vocabulary):
    """`vocab.txt`: a token a line."""

    def __init__(self, file: File) -> None:
        super().__init__()
        self._text = "\n" + file.text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
        if len(self._text) == 2:
            raise FileError("the file is empty", f"{file.place}:1", "Download or copy it again")

    @cached_property
    def ids(self) -> dict[str, int]:
        return by_position(self._text[1:-1].split("\n"))

    def _peek(self, text: str) -> int | None:
        at = self._text.rfind(f"\n{text}\n") if len(self._peeked) < _MOST_SCANS and "\n" not in text else -1
        return None if at < 0 else self._text.count("\n", 0, at)


def json_vocabulary(file: File) -> Vocabulary:
    """`vocab.json`. A speech model may nest one vocabulary for each language, and then has no single table."""
    data = (file.data if file.is_plain_utf8 else jsontext.encode(file.text)).strip()
    try:
        msgspec.json.decode(data, type=msgspec.Raw)
        valid = data.startswith(b"{")
    except (msgspec.DecodeError, RecursionError):
        valid = False
    if not valid:
        file.json  # noqa: B018 - the standard parser gives the line and the cause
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
    lines = file.text.replace("\r\n", "\n").split("\n")
    return [line for line in lines[lines[0].startswith("#version") :] if line]
