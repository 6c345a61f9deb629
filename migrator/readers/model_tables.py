"""A reading's model in full, as tokenizer.json holds it: its options, its vocabulary and its merges."""

from typing import Any

from migrator.formats.json_vocabulary import JsonVocabulary
from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.transformers.pieces import PieceVocabulary


def tables_of(vocabulary: Vocabulary, kind: str) -> Json:
    """`vocab`, and for BPE `merges` as pairs."""
    if kind == "Unigram":
        return {"vocab": _scored(vocabulary)}
    return {"vocab": vocabulary.ids} | ({"merges": vocabulary.merges or []} if kind == "BPE" else {})


def same_tables(one: Vocabulary, other: Vocabulary, kind: str) -> bool:
    return one.is_copy_of(other) or tables_of(one, kind) == tables_of(other, kind)


def _scored(vocabulary: Vocabulary) -> Any:
    if isinstance(vocabulary, PieceVocabulary):
        return vocabulary.scored
    if isinstance(vocabulary, JsonVocabulary) and vocabulary.is_scored:
        return vocabulary.entries
    return [(text, 0.0) for text in vocabulary.ids]
