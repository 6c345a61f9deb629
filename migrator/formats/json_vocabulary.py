"""A vocabulary in JSON, searched as bytes until the whole table is needed."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec

from migrator.errors import FileError
from migrator.formats import jsontext
from migrator.formats.folder import File
from migrator.formats.vocabulary import MOST_SCANS, Merge, Vocabulary, by_position, halves, shadowed_ids

# Special tokens sit at one end of a vocabulary or the other.
_EDGE_BYTES = 24_576
_SCORED = list[tuple[str, float]]
_QUOTE, _BACKSLASH = b'"\\'
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
_KEY_AND_ID = re.compile(_STRING.pattern + rb"\s*:\s*(\d{1,10})\s*[,}]")
_ESCAPED_QUOTE_OR_BACKSLASH = re.compile(rb'\\["\\]')
_NEEDLESS_ESCAPE = re.compile(rb"/|u(?!00[01])")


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
        kind = _SCORED if self.is_scored else dict[str, int]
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

    @property
    def merges_json(self) -> memoryview:
        """`model.merges` as the file spells it, or nothing where the model has none."""
        return memoryview(self._span[0])[slice(*self._merges_span)]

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
        return [halves(merge) if isinstance(merge, str) else merge for merge in merges]

    @cached_property
    def scores(self) -> dict[str, float]:
        return dict(self.entries) if self.is_scored else {}

    @cached_property
    def shadowed(self) -> dict[int, str]:
        return shadowed_ids([piece for piece, _ in self.entries], self.ids) if self.is_scored else {}

    def _escapes(self, start: int, end: int) -> Iterator[int]:
        """The position of the byte after each backslash."""
        data, at = self._span[0], start
        while (at := data.find(b"\\", at, end) + 2) > 1:
            yield at - 1

    def _strings_between(self, start: int, end: int) -> int:
        data = self._span[0]
        if self.is_scored:
            escaped = sum(data[at] == _QUOTE for at in self._escapes(start, end))
        else:  # a byte-level vocabulary may have an escape in most of its keys
            escaped = _ESCAPED_QUOTE_OR_BACKSLASH.findall(data, start, end).count(b'\\"')
        return (data.count(b'"', start, end) - escaped) // 2

    @cached_property
    def _has_needless_escapes(self) -> bool:
        """A piece could then be there a second time, in another spelling."""
        data, start, end = self._span
        return any(_NEEDLESS_ESCAPE.match(data, at) for at in self._escapes(start, end))

    @property
    def _marker_openings(self) -> str:
        """How special tokens start. Among Unigram's lists, a square bracket is too common to look for."""
        return "<" if self.is_scored else "<["

    @cached_property
    def _late_markers(self) -> dict[bytes, int]:
        """Past the start of the vocabulary: the last position of each string that starts as special tokens do."""
        data, start, end = self._span
        found = {}
        for opening in self._marker_openings:
            for at in jsontext.positions(data, opening.encode(), start + _EDGE_BYTES, end):
                if data[at - 1] == _QUOTE and data[at - 2] != _BACKSLASH and (match := _STRING.match(data, at - 1)):
                    found[match[0]] = at - 1
        return found

    def _last_position(self, text: str) -> int:
        """Of a piece that is there twice, loaders take the last. -1 leaves the answer to a full parse."""
        data, start, end = self._span
        needle = jsontext.encode(json.encoder.encode_basestring(text))
        if b"\\" in needle or (self.is_scored and self._has_needless_escapes):
            return -1
        if text.startswith(tuple(self._marker_openings)):
            if needle in self._late_markers:
                return self._late_markers[needle]
            end = min(end, start + _EDGE_BYTES + len(needle))
        elif text[:1] in ",: " or len(self._found) > MOST_SCANS:
            return -1  # with one of these first, the needle could start at another string's closing quote
        at = data.rfind(needle, start, end)
        return -1 if at < 0 or data[at - 1] == _BACKSLASH else at

    @cached_property
    def _last_pieces(self) -> dict[str, int]:
        """Of a Unigram vocabulary: the ids of its last pieces, from the first marker near its end."""
        data, _, end = self._span
        first = min((at for at in self._late_markers.values() if at > end - _EDGE_BYTES), default=None)
        if first is None:
            return {}
        try:
            entries = msgspec.json.decode(b"[[" + data[first:end], type=_SCORED)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return {}  # the full parse says what is wrong
        return {piece: token_id for token_id, (piece, _) in enumerate(entries, self.size - len(entries))}

    def _peek(self, text: str) -> int | None:
        data, start, _ = self._span
        if self.is_scored and text in self._last_pieces:
            return self._last_pieces[text]
        if (at := self._last_position(text)) < 0:
            return None
        if not self.is_scored:
            match = _KEY_AND_ID.match(data, at)
            return int(match[1]) if match else None
        return self._strings_between(start, at) if at < start + _EDGE_BYTES else None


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
