"""The token list, with its types and scores, once it holds the source's tokens."""

from collections.abc import Collection

from migrator.compare import gguf_tokens
from migrator.compare.gguf_contents import Contents
from migrator.compare.gguf_merges import merge_rows
from migrator.errors import TokmigError
from migrator.formats.gguf import keys
from migrator.formats.gguf.header import KeyChanges
from migrator.formats.gguf.values import Type, Value
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.formats.sentencepiece_model import BYTE, NORMAL, UNUSED
from migrator.readers.llama_cpp.defaults import WORD_PIECE
from migrator.readers.llama_cpp.reader import GgufReading
from migrator.readers.llama_cpp.vocabulary import MATCHED_TYPES, filler
from migrator.wording import counted, quoted, some_tokens

# What llama.cpp's converter gives a token that no merge is to make.
_ADDED_SCORE = -1000
_OWN_SOURCE = "Use the folder that the GGUF was converted from, or a preset with no `base` or `first_id`"


class TokenList:
    """`reflagged` are the ids whose type must be exactly the source's, even if a converter might give another."""

    def __init__(self, contents: Contents, gguf: GgufReading, rows: int | None, reflagged: Collection[int]) -> None:
        self._contents, self._gguf, self._old = contents, gguf, gguf.vocabulary
        self._wrong = gguf_tokens.wrong_texts(contents, gguf)
        self._refuse_other_vocabulary()
        needed = max(contents.texts, default=-1) + 1
        if rows is not None and needed > rows:
            past = some_tokens(contents.texts[i] for i in sorted(contents.texts) if i >= rows)
            cause = f"the source has {needed:,} tokens, but this model has {rows:,} embedding rows, so none for {past}"
            hint = "Rename a reserved slot instead, or grow the model with `tokmig generate --weights` and convert it"
            raise TokmigError(cause, gguf.header.place, hint)

        # llama.cpp loads a model only if it has as many tokens as rows.
        length = max(needed, len(self._old.texts)) if rows is None else rows
        self.texts = self._old.texts[:length] + [filler(i) for i in range(len(self._old.texts), length)]
        self.types = self._old.types[:length] + [UNUSED] * (length - len(self._old.texts))
        for token_id in {*self._wrong, *gguf_tokens.wrong_types(contents, gguf), *reflagged}:
            if token_id in contents.texts:
                self.types[token_id] = contents.types.get(token_id, (NORMAL,))[0]
                if token_id in self._wrong or gguf.model == WORD_PIECE:
                    self.texts[token_id] = gguf_tokens.spelling(contents, token_id, gguf)
            elif token_id < length:
                self.texts[token_id], self.types[token_id] = filler(token_id), UNUSED

    @property
    def renames(self) -> dict[str, str]:
        return {old: new for new, old in self._wrong.values() if old and new}

    def changes(self) -> KeyChanges:
        header, length = self._gguf.header, len(self.texts)
        changes: KeyChanges = {}
        if self.texts != self._old.texts:
            changes[keys.TOKENS] = Value.array_of(Type.STRING, self.texts)
        if self.types != (header.get_list(keys.TYPES, int) or self._old.types):
            changes[keys.TYPES] = Value.array_of(Type.INT32, self.types)
        scores = self._old.score_list
        if scores is not None and len(scores) != length:
            kind = header.values[keys.SCORES].item_type or Type.FLOAT32
            changes[keys.SCORES] = Value.array_of(kind, scores[:length] + [_ADDED_SCORE] * (length - len(scores)))
        size_key = keys.vocabulary_size(header)
        if size_key in header.values and length != len(self._old.texts):
            changes[size_key] = Value.of(Type.UINT32, length)
        return changes

    def _refuse_other_vocabulary(self) -> None:
        place, cause = self._gguf.header.place, "the source has another vocabulary"
        if foreign := [token_id for token_id in self._wrong if not self._may_replace(token_id)]:
            ours, theirs = (quoted(text) if text else "nothing" for text in self._wrong[foreign[0]])
            more = f", and {counted(len(foreign) - 1, 'more id')} differ" if len(foreign) > 1 else ""
            raise TokmigError(f"{cause}: id {foreign[0]} is {ours} there and {theirs} here{more}", place, _OWN_SOURCE)
        if any(merge_rows(self._contents.vocabulary, self._gguf)):
            raise TokmigError(f"{cause}: its merges are not this file's", place, _OWN_SOURCE)
        ordinary = {was for i, (_, was) in self._wrong.items() if was and self._old.types[i] == NORMAL}
        for line in self._old.merge_lines() if ordinary else ():
            left, _, right = line.partition(" ")
            if used := ordinary.intersection((left, right, left + right)):
                cause = f"{some_tokens(sorted(used))} cannot be renamed here, since this file's merges use it"
                raise TokmigError(cause, place, "Rename a reserved slot instead")

    def _may_replace(self, token_id: int) -> bool:
        """Added tokens and reserved slots may change their text. What ordinary text becomes must not change."""
        wanted, stated = self._wrong[token_id]
        is_slot = stated is not None and is_reserved_slot(stated.removeprefix("▁"))
        if wanted is not None and self._contents.types.get(token_id, (NORMAL,))[0] not in MATCHED_TYPES:
            return is_slot
        if stated is None or is_slot or self._old.types[token_id] not in (NORMAL, BYTE):
            return True
        # An ordinary token gives way only to one that a source with the same vocabulary has put in its place.
        vocabulary = self._contents.vocabulary
        return wanted is not None and vocabulary is not None and token_id < vocabulary.size
