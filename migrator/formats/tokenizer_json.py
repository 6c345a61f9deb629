"""`tokenizer.json`, formats 1.0 and 2.0. Its vocabulary and merges stay as bytes until something needs them."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar

from migrator.errors import FileError
from migrator.formats import jsontext, names, spelling, table_spans
from migrator.formats.folder import File, Folder
from migrator.formats.json_vocabulary import JsonVocabulary
from migrator.formats.jsontext import Json
from migrator.formats.model_type import model_type
from migrator.model import Token

T = TypeVar("T")
TABLES = ("vocab", "merges")


_STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder", "padding", "truncation")


class TokenizerJson:
    """`document` is the file's JSON with a placeholder for the vocabulary and one for the merges."""

    def __init__(self, file: File) -> None:
        self.place = file.place
        self._derived: dict[str, Any] = {}
        self._data = file.utf8
        if not any(map(self._take, table_spans.candidates(self._data, self.place))):
            jsontext.explain(self._data, self.place)
            raise FileError("the key `vocab` or `merges` is spelt with escapes", self.place, "Export it again")
        for stage in _STAGES:
            if not isinstance(self.document.get(stage), dict | None):
                raise FileError(f"`{stage}` must be an object or null", self.place)

    def _take(self, spans: table_spans.Spans) -> bool:
        """Parses all but the spans, and says whether they were the model's tables."""
        pieces, position = [], 0
        for part, (start, end) in sorted(spans.items(), key=lambda item: item[1]):
            pieces += [self._data[position:start], _placeholder(part)]
            position = end
        self._spans = spans
        try:
            self._outline = jsontext.to_text(b"".join([*pieces, self._data[position:]]), self.place)
            self.document = jsontext.parse_object(self._outline, self.place)
        except FileError:
            return False
        model = self.document.get("model")
        if not isinstance(model, dict):
            return False
        return all(model[part] == _held_by(part) if part in model else part not in spans for part in TABLES)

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
    def model_type(self) -> str:
        return model_type(self.document["model"], self.vocabulary.is_scored)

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

    def with_merges(self, folder: Folder, members: Json, merges: list[str] | list[list[str]]) -> Folder:
        """The folder with this file rewritten, and these merges indented to their place in `model`."""
        indented = jsontext.dump(merges).rstrip().replace(b"\n", b"\n    ")
        return folder.with_changes({names.TOKENIZER: self.rewritten(members, merges=indented)})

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
    return json.dumps(_held_by(part)).encode()


def _held_by(part: str) -> str:
    return f"\0tokmig {part}\0"
