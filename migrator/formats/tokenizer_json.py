"""`tokenizer.json`, formats 1.0 and 2.0. Its vocabulary and merges stay as bytes until something needs them."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

import msgspec

from migrator.errors import FileError
from migrator.formats import jsontext, names, spelling
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import JsonVocabulary
from migrator.model import Token

T = TypeVar("T")


class _Model(msgspec.Struct):
    vocab: msgspec.Raw
    merges: msgspec.Raw = msgspec.Raw()


class _Outline(msgspec.Struct):
    model: _Model


Spans = dict[str, tuple[int, int]]

_OUTLINE = msgspec.json.Decoder(_Outline)
_STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder", "padding", "truncation")
_KEYS = {"vocab": re.compile(rb'"vocab"\s*:\s*'), "merges": re.compile(rb'"merges"\s*:\s*')}
# As `tokenizers` lays the file out: the model comes last, and ends with its tables and perhaps a few plain options.
_USUAL_END = re.compile(rb'[^,\s]\s*[]}]((?:\s*,\s*"\w+"\s*:\s*[\w.]+)*\s*}\s*}\s*)$')
_BEFORE_MERGES = re.compile(rb"[^,\s]\s*}(\s*,\s*)$")
_WORTH_A_SHORTCUT = 100_000


class TokenizerJson:
    """`document` is the file's JSON with a placeholder for the vocabulary and one for the merges."""

    def __init__(self, file: File) -> None:
        self.place = file.place
        self._derived: dict[str, Any] = {}
        self._data = file.utf8
        if not self._take_usual_layout():
            self._take(self._parsed_spans())
        for stage in _STAGES:
            if not isinstance(self.document.get(stage), dict | None):
                raise FileError(f"`{stage}` must be an object or null", self.place)

    def _take(self, spans: Spans) -> None:
        pieces, position = [], 0
        for part, (start, end) in sorted(spans.items(), key=lambda item: item[1]):
            pieces += [self._data[position:start], _placeholder(part)]
            position = end
        self._spans = spans
        self._outline = jsontext.to_text(b"".join([*pieces, self._data[position:]]), self.place)
        self.document = jsontext.parse_object(self._outline, self.place)

    def _take_usual_layout(self) -> bool:
        """Finds the tables by their ends. Even skipping over megabytes of them would be a third of a migration."""
        data = self._data
        tail = _USUAL_END.search(data, len(data) - 200) if len(data) > _WORTH_A_SHORTCUT else None
        vocab = tail and _KEYS["vocab"].match(data, max(data.find(b'"vocab"'), 0))
        if not (tail and vocab):
            return False
        spans = {"vocab": (vocab.end(), tail.start(1))}
        if data.startswith(b"{", vocab.end()) and data.startswith(b"]", tail.start(1) - 1):
            at = vocab.end()
            while (at := data.find(b'"merges"', at + 1)) > 0:
                merges, comma = _KEYS["merges"].match(data, at), _BEFORE_MERGES.search(data, at - 80, at)
                if merges and comma and data.startswith(b"[", merges.end()):
                    spans = {"vocab": (vocab.end(), comma.start(1)), "merges": (merges.end(), tail.start(1))}
                    break
        if any(data[start : start + 1] + data[end - 1 : end] not in (b"{}", b"[]") for start, end in spans.values()):
            return False
        try:
            self._take(spans)
        except FileError:
            return False
        # With all of these before the model, the spans have swallowed nothing that matters.
        model = self.document.get("model")
        in_model = isinstance(model, dict) and all(part in model for part in spans)
        return in_model and all(key in self.document for key in (*_STAGES, "added_tokens"))

    def _parsed_spans(self) -> Spans:
        try:
            model = _OUTLINE.decode(self._data).model
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            jsontext.explain(self._data, self.place)
            raise FileError(f"this is not a tokenizer's JSON ({error})", self.place, "Export it again") from None
        return {
            part: self._span(part, raw) for part, raw in (("vocab", model.vocab), ("merges", model.merges)) if len(raw)
        }

    def _span(self, part: str, raw: msgspec.Raw) -> tuple[int, int]:
        for match in _KEYS[part].finditer(self._data):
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
        found, what = [], "`added_tokens` entry "
        for index, entry in enumerate(entries):
            token = spelling.checked_object(entry, self.place, what, index)
            found.append((spelling.checked_id(entry.get("id"), self.place, "", token.content), token))
        return found

    @cached_property
    def vocabulary(self) -> JsonVocabulary:
        return JsonVocabulary(self._data, *self._spans["vocab"], self.place, self._spans.get("merges", (0, 0)))

    @property
    def is_new_format(self) -> bool:
        return self.document.get("version") == "2.0"

    @cached_property
    def merges_are_pairs(self) -> bool:
        start, end = self._spans.get("merges", (0, 0))
        return re.compile(rb"\[\s*\[").match(self._data, start, end) is not None

    @cached_property
    def mentions_byte_level(self) -> bool:
        return '"ByteLevel"' in self._outline

    def rewritten(self, members: Json, **parts: bytes) -> bytes:
        """The file with these top-level members, and optionally a new `vocab` or `merges`."""
        data = jsontext.encode(jsontext.edited(self._outline, self.document, self.document | members))
        for part in self._spans:
            data = data.replace(_placeholder(part), parts.get(part) or self.raw(part))
        return data

    def in_folder(self, folder: Folder, members: Json) -> Folder:
        """The folder with this file rewritten. Its vocabulary is the same bytes, and so is not parsed again."""
        folder = folder.with_changes({names.TOKENIZER: self.rewritten(members)})
        new = folder[names.TOKENIZER].parsed(TokenizerJson)
        if new.vocabulary.is_copy_of(self.vocabulary):
            new.vocabulary = self.vocabulary
        return folder

    def with_added(self, table: dict[int, Token]) -> list[Any]:
        """An `added_tokens` list for `table`. Keys that tokmig does not know stay with their id."""
        known = {entry["id"]: entry for entry in self.document["added_tokens"]}
        order = ("content", "single_word", "lstrip", "rstrip", "normalized", "special")
        blank: Json = dict.fromkeys(("id", *order))
        return [known.get(i, blank) | {"id": i} | spelling.as_entry(table[i]) for i in sorted(table)]


def _placeholder(part: str) -> bytes:
    return b'"\\u0000tokmig %s\\u0000"' % part.encode()
