"""Two versions of a file, read alone. So a file counts even if no transformers version opens it."""

import hashlib
from contextlib import suppress

from migrator.compare.differences import Unequal
from migrator.compare.lone_tokenizer import unequal_tokenizer_json
from migrator.compare.renamed import Renames
from migrator.compare.vocabularies import add_merge_rows, add_vocabulary_rows
from migrator.errors import FileError
from migrator.formats import jsontext, names
from migrator.formats.file_kinds import Kind, kind_of
from migrator.formats.folder import File, same_bytes
from migrator.formats.json_vocabulary import json_vocabulary
from migrator.formats.ranks import tiktoken_ranks
from migrator.formats.sentencepiece_model import SentencePieceModel
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import LineVocabulary, Vocabulary, by_position, merges_of

_PARSERS = {Kind.ID_OBJECT: json_vocabulary, Kind.LINES: LineVocabulary, Kind.RANKS: tiktoken_ranks}
_PIECE_TYPES = dict(enumerate(["normal", "unknown", "control", "user-defined", "unused", "byte"], 1))


def unequal_file(name: str, old: File | None, new: File | None, renames: Renames) -> Unequal:
    """By what it means where tokmig knows the format, and otherwise by its bytes."""
    if old and new and not (old.is_pointer or new.is_pointer) and (kind := kind_of(old)) is kind_of(new):
        if kind is Kind.TOKENIZER:
            return unequal_tokenizer_json(old.parsed(TokenizerJson), new.parsed(TokenizerJson), renames)
        with suppress(FileError):  # a spare file may be damaged, or hold something else under a usual name
            if kind is not Kind.OTHER:
                return _by_meaning(kind, old, new, renames)
        with suppress(FileError):
            if name.endswith(".json") and renames.turns(old.json, new.json):
                return Unequal()
    rows = unequal_bytes(name, old, new)
    if name == names.TOKENIZER and not (old and new):
        aspect = "newcomer" if new else "loading"
        rows.old, rows.new = {aspect: rows.old["file"]}, {aspect: rows.new["file"]}
    return rows


def unequal_bytes(name: str, old: File | None, new: File | None) -> Unequal:
    rows = Unequal()
    if not same_bytes(old, new):
        rows.add("file", *({name: _digest(file.data) if file else "absent"} for file in (old, new)))
    return rows


def _digest(data: bytes) -> str:
    return f"{len(data):,} bytes (SHA-256 {hashlib.sha256(data).hexdigest()[:32]})"


def _by_meaning(kind: Kind, old: File, new: File, renames: Renames) -> Unequal:
    rows = Unequal()
    if kind in _PARSERS:
        add_vocabulary_rows(rows, renames.vocabulary(old.parsed(_PARSERS[kind])), new.parsed(_PARSERS[kind]))
    elif kind is Kind.MERGES:
        add_merge_rows(rows, old.parsed(merges_of), new.parsed(merges_of))
        rows.add("merges", *({f"layout of {old.name}": _layout(file)} for file in (old, new)))
    else:
        rows = _unequal_pieces(old, new, renames)
    return rows


def _layout(merges: File) -> str:
    """Python classes drop the first line and the last, whatever those hold."""
    text = jsontext.with_plain_line_ends(merges.text)
    header = "a header" if text.startswith("#version") else "no header"
    ending = "a final line break" if text.endswith("\n") else "no final line break"
    return f"{header}, {ending}" + ", blank lines" * ("\n\n" in text)


class _Pieces(Vocabulary):
    def __init__(self, model: SentencePieceModel) -> None:
        super().__init__(by_position(model.pieces))
        self._model = model

    @property
    def scores(self) -> dict[str, float]:
        return dict(zip(self._model.pieces, self._model.scores, strict=True))


def _unequal_pieces(old: File, new: File, renames: Renames) -> Unequal:
    before, after = old.parsed(SentencePieceModel), new.parsed(SentencePieceModel)
    texts: dict[str, str] = {}
    old_types: dict[str, int] = {}
    new_types: dict[str, int] = {}
    for index, piece in enumerate(before.pieces) if len(before) == len(after) else ():
        if after.pieces[index] != piece:
            texts[piece] = after.pieces[index]
        if after.types[index] != before.types[index]:
            old_types[piece], new_types[piece] = before.types[index], after.types[index]
    # Whatever is not a piece's text or type is compared as bytes too.
    is_explained = same_bytes(old, new) or before.rewritten(texts, new_types) == after.rewritten({}, {})
    rows = Unequal() if is_explained else unequal_bytes(old.name, old, new)
    add_vocabulary_rows(rows, renames.vocabulary(_Pieces(before)), _Pieces(after))
    rows.add("pipeline", *({"SentencePiece options": model.options} for model in (before, after)))
    named = ({piece: _PIECE_TYPES.get(kind) for piece, kind in types.items()} for types in (old_types, new_types))
    rows.add("pipeline", *({"SentencePiece symbols": types} for types in named))
    return rows
