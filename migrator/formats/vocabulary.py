"""Vocabularies, in which a few special tokens can be looked up without building the whole table."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec

from migrator import limits
from migrator.errors import FileError
from migrator.formats import jsontext
from migrator.formats.failed_downloads import refuse_failed_download
from migrator.formats.folder import File, same_bytes
from migrator.model import Token

# A token that would get this id or a higher one has an id that no file can tell.
UNKNOWN_IDS = limits.HIGHEST_ID + 1
Merge = tuple[str, str]

# Special tokens sit at one end of a vocabulary or the other.
_EDGE_BYTES = 24_576
_MOST_SCANS = 16
_QUOTE, _BACKSLASH = b'"\\'
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
_KEY_AND_ID = re.compile(_STRING.pattern + rb"\s*:\s*(\d{1,10})\s*[,}]")
_NEEDLESS_ESCAPE = re.compile(rb"/|u(?!00[01])")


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
    def shadowed(self) -> dict[int, str]:
        """The ids whose text comes again under a later id. They still decode, and still count."""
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


def _shadowed(texts: Sequence[str], ids: dict[str, int]) -> dict[int, str]:
    return {} if len(texts) == len(ids) else {i: text for i, text in enumerate(texts) if ids[text] != i}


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
        if not (isinstance(other, Deferred) and same_bytes(self._file, other._file)):
            return False
        is_read_alike = self._parser is other._parser or (
            self._file.parsed(self._parser) is self._file.parsed(other._parser)
        )
        return is_read_alike and same_bytes(self._merges, other._merges)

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
        return _shadowed([piece for piece, _ in self.entries], self.ids) if self.is_scored else {}

    def _escapes(self, start: int, end: int) -> Iterator[int]:
        """The position of the byte after each backslash."""
        data, at = self._span[0], start
        while (at := data.find(b"\\", at, end) + 2) > 1:
            yield at - 1

    def _strings_between(self, start: int, end: int) -> int:
        data = self._span[0]
        return (data.count(b'"', start, end) - sum(data[at] == _QUOTE for at in self._escapes(start, end))) // 2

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
        elif text[:1] in ",: " or len(self._found) > _MOST_SCANS:
            return -1  # with one of these first, the needle could start at another string's closing quote
        at = data.rfind(needle, start, end)
        return -1 if at < 0 or data[at - 1] == _BACKSLASH else at

    def _peek(self, text: str) -> int | None:
        data, start, end = self._span
        if (at := self._last_position(text)) < 0:
            return None
        if not self.is_scored:
            match = _KEY_AND_ID.match(data, at)
            return int(match[1]) if match else None
        if at < start + _EDGE_BYTES:
            return self._strings_between(start, at)
        return self.size - self._strings_between(at, end) if at > end - _EDGE_BYTES else None


class LineVocabulary(Vocabulary):
    """`vocab.txt`: a token a line."""

    def __init__(self, file: File, text: str | None = None) -> None:
        """`text` is for a reader that makes other lines of the file than Python does."""
        super().__init__()
        self._lines = "\n" + (_as_loaders_read(file) if text is None else text).removesuffix("\n") + "\n"
        if self._lines.endswith(" \n") and self._lines.count(" \n") == self._lines.count("\n") - 1:
            cause = "every line ends in a space, which transformers 4 takes for part of the token"
            raise FileError(cause, file.place, "Remove the spaces")

    @cached_property
    def ids(self) -> dict[str, int]:
        return by_position(self._lines[1:-1].split("\n"))

    @cached_property
    def shadowed(self) -> dict[int, str]:
        texts = self._lines[1:-1].split("\n")
        return {} if len(set(texts)) == len(texts) else _shadowed(texts, self.ids)

    def _peek(self, text: str) -> int | None:
        at = self._lines.rfind(f"\n{text}\n") if len(self._found) < _MOST_SCANS and "\n" not in text else -1
        return None if at < 0 else self._lines.count("\n", 0, at)


def halves(merge: str) -> Merge:
    """With a second space, `tokenizers` refuses the merge, so it must not pass for any pair."""
    left, _, right = merge.partition(" ")
    return (merge, "") if " " in right else (left, right)


def marked_text(file: File) -> str:
    refuse_failed_download(file)
    return file.text_with_mark


def _as_loaders_read(file: File) -> str:
    return jsontext.with_plain_line_ends(marked_text(file))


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


def merges_of(file: File) -> list[Merge]:
    lines = _as_loaders_read(file).split("\n")
    return [line.partition(" ")[::2] for line in lines[lines[0].startswith("#version") :] if line]
