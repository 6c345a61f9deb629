"""`tokenizer.json`, formats 1.0 and 2.0. Its vocabulary and merges stay as bytes until something needs them."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from migrator.errors import FileError
from migrator.files import jsontext, spelling
from migrator.files.folder import File
from migrator.files.jsontext import Json
from migrator.files.vocabulary import JsonVocabulary
from migrator.model import Token

T = TypeVar("T")


class _Model(msgspec.Struct):
    vocab: msgspec.Raw
    merges: msgspec.Raw = msgspec.Raw()


class _Outline(msgspec.Struct):
    model: _Model


_OUTLINE = msgspec.json.Decoder(_Outline)
_KEYS = {"vocab": re.compile(rb'"vocab"\s*:\s*'), "merges": re.compile(rb'"merges"\s*:\s*')}


class TokenizerJson:
    """`document` is the file's JSON with a placeholder for the vocabulary and one for the merges."""

    def __init__(self, file: File) -> None:
        self.place = file.place
        self._derived: dict[str, Any] = {}
        self._data = file.data if file.is_plain_utf8 else jsontext.encode(file.text)
        try:
            model = _OUTLINE.decode(self._data).model
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError):
            file.json  # noqa: B018 - the standard parser gives the line and the cause
            raise FileError("there is no vocabulary under `model.vocab`", self.place, "Export it again") from None
        self._spans = {"vocab": self._span("vocab", model.vocab, 0)}
        if len(model.merges):
            self._spans["merges"] = self._span("merges", model.merges, self._spans["vocab"][1])
        pieces, position = [], 0
        for part, (start, end) in sorted(self._spans.items(), key=lambda item: item[1]):
            pieces += [self._data[position:start], _placeholder(part)]
            position = end
        self._outline = jsontext.to_text(b"".join([*pieces, self._data[position:]]), self.place)
        self.document = jsontext.parse_object(self._outline, self.place)
        for stage in ("normalizer", "pre_tokenizer", "post_processor", "decoder", "padding", "truncation"):
            if not isinstance(self.document.get(stage), dict | None):
                raise FileError(f"`{stage}` must be an object or null", self.place)

    def _span(self, part: str, raw: msgspec.Raw, likely: int) -> tuple[int, int]:
        matches = (match for start in (likely, 0) for match in _KEYS[part].finditer(self._data, start))
        for match in matches:
            if self._data.startswith(raw, match.end()):
                return match.end(), match.end() + len(raw)
        raise FileError(f"the key `{part}` is spelt with escapes", self.place, "Export it again")

    def remember(self, key: str, derive: Callable[[], T]) -> T:
        """What `derive` makes of this file, worked out once for all loaders."""
        if key not in self._derived:
            self._derived[key] = derive()
        found: T = self._derived[key]
        return found

    def raw(self, part: str) -> bytes:
        start, end = self._spans.get(part, (0, 0))
        return self._data[start:end]

    @cached_property
    def added(self) -> list[tuple[int, Token]]:
        """The added tokens in file order, with the ids that the file states."""
        entries = self.document.get("added_tokens")
        if not isinstance(entries, list):
            raise FileError("`added_tokens` must be a list", self.place)
        found = []
        for index, entry in enumerate(entries):
            what = f"`added_tokens` entry {index}"
            token = spelling.checked_object(entry, self.place, what)
            found.append((spelling.checked_id(entry.get("id"), self.place, what), token))
        return found

    @cached_property
    def vocabulary(self) -> JsonVocabulary:
        return JsonVocabulary(self._data, *self._spans["vocab"], self.place)

    @property
    def is_new_format(self) -> bool:
        return self.document.get("version") == "2.0"

    @cached_property
    def merges_are_pairs(self) -> bool:
        start, end = self._spans.get("merges", (0, 0))
        return re.compile(rb"\[\s*\[").match(self._data, start, end) is not None

    @cached_property
    def merges(self) -> list[str]:
        """Each merge as `left right`, however the file spells it."""
        try:
            merges = msgspec.json.decode(self.raw("merges") or b"[]", type=list[str | tuple[str, str]])
        except msgspec.ValidationError as error:
            raise FileError(f"`model.merges` is malformed ({error})", self.place) from None
        return [merge if isinstance(merge, str) else " ".join(merge) for merge in merges]

    @cached_property
    def mentions_byte_level(self) -> bool:
        return '"ByteLevel"' in self._outline

    def rewritten(self, members: Json, **parts: bytes) -> bytes:
        """The file with these top-level members, and optionally a new `vocab` or `merges`."""
        data = jsontext.encode(jsontext.edited(self._outline, self.document, self.document | members))
        for part in self._spans:
            data = data.replace(_placeholder(part), parts.get(part) or self.raw(part))
        return data

    def with_added(self, table: dict[int, Token]) -> list[Any]:
        """An `added_tokens` list for `table`. Keys that tokmig does not know stay with their id."""
        known = {entry["id"]: entry for entry in self.document["added_tokens"]}
        order = ("content", "single_word", "lstrip", "rstrip", "normalized", "special")
        blank: Json = dict.fromkeys(("id", *order))
        return [known.get(i, blank) | {"id": i} | spelling.as_entry(table[i]) for i in sorted(table)]


def _placeholder(part: str) -> bytes:
    return b'"\\u0000tokmig %s\\u0000"' % part.encode()
