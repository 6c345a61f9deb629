"""Two readings of a tokenizer as rows to compare."""

import dataclasses
from collections.abc import Collection
from operator import itemgetter
from typing import Any, TypeVar

from msgspec.structs import replace

from migrator.compare.differences import Unequal, parting
from migrator.compare.vocabularies import add_vocabulary_rows
from migrator.formats.vocabulary import UNKNOWN_IDS
from migrator.model import Token
from migrator.readers.post_processor import OTHER, AutomaticIds
from migrator.readers.reading import Reading
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.pieces import PieceVocabulary

_TEMPLATE = "chat_template"

Numbered = Collection[tuple[int, Token]]
R = TypeVar("R", bound=Reading)


def unequal(old: Reading, new: Reading, with_vocabulary: bool = True) -> Unequal:
    rows = Unequal()
    same_table = old.table == new.table
    if not (same_table and old.roles == new.roles):
        rows.add("role", _roles(old), _roles(new))
    if not same_table:
        add_token_rows(rows, old.table.items(), new.table.items())
    rows.add("matching", old.matching_quirks, new.matching_quirks)
    if old.listed != new.listed:
        rows.add("list", *_lists(old, new))
    if old.settings != new.settings:
        rows.add("template", *({_TEMPLATE: r.settings.get(_TEMPLATE)} for r in (old, new)))
        rows.add("setting", *({k: v for k, v in r.settings.items() if k != _TEMPLATE} for r in (old, new)))
    if old.pair and new.pair:
        rows.add("automatic ids", *({"template for pairs": r.pair} for r in (old, new)))
    if old.automatic_ids != new.automatic_ids:
        rows.add("automatic ids", automatic_ids_row(old.automatic_ids), automatic_ids_row(new.automatic_ids))
    if old.pipeline != new.pipeline or (old.pipeline is None and old.built_by != new.built_by):
        rows.add("pipeline", _pipeline(old), _pipeline(new))
    if old.knows_vocabulary != new.knows_vocabulary:
        rows.add("source", *({"vocabulary": "read" if r.knows_vocabulary else "absent"} for r in (old, new)))
    elif old.in_rust != new.in_rust and isinstance(old.vocabulary, PieceVocabulary) != isinstance(
        new.vocabulary, PieceVocabulary
    ):
        rows.add("source", *({"vocabulary": "read in Rust" if r.in_rust else "read in Python"} for r in (old, new)))
    elif with_vocabulary and old.knows_vocabulary and not old.vocabulary.is_copy_of(new.vocabulary):
        add_vocabulary_rows(rows, old.vocabulary, new.vocabulary, old.ids.keys() & new.ids.keys())
    return rows


def add_token_rows(rows: Unequal, old: Numbered, new: Numbered) -> None:
    rows.add("id", _ids(old), _ids(new))
    before, after = ({token.content: token for _, token in side} for side in (old, new))
    changed = [text for text, token in before.items() if after.get(text, token) != token]
    rows.add("flags", *({text: side[text].flags for text in changed} for side in (before, after)))


def _roles(reading: Reading) -> dict[str, Any]:
    return {role: (text, reading.ids.get(text)) for role, text in reading.roles.items()}


def _ids(tokens: Numbered) -> dict[str, Any]:
    """Text to id. A Python tokenizer can hold one text under several."""
    ids: dict[str, Any] = {}
    for token_id, token in sorted(tokens, key=itemgetter(0)):
        shown = token_id if token_id < UNKNOWN_IDS else f"end+{token_id - UNKNOWN_IDS}"
        ids[token.content] = f"{ids[token.content]} and {shown}" if token.content in ids else shown
    return ids


def _listed_to_effect(reading: Reading, spaces_listed: bool) -> list[str]:
    """A token with a role is special whether it is listed or not, so listing it does nothing, unless to decoding."""
    idle = set(reading.roles.values()).intersection(reading.listed)
    if spaces_listed:
        idle = {text for text in idle if reading.vocabulary.id_of(text) is not None}
    return [text for text in reading.listed if text not in idle]


def _spaces_listed(reading: Reading) -> bool:
    """In Python, transformers 4 decodes a listed token between spaces if it is beyond the vocabulary."""
    return isinstance(reading, LoaderReading) and reading.loader.generation == 4 and not reading.in_rust


def _lists(old: Reading, new: Reading) -> list[dict[Any, Any]]:
    spaces_listed = _spaces_listed(old) and _spaces_listed(new)
    lists = [_listed_to_effect(old, spaces_listed), _listed_to_effect(new, spaces_listed)]
    if set(lists[0]) != set(lists[1]) or lists[0] == lists[1]:
        return [dict.fromkeys(texts, True) for texts in lists]
    return [{None: texts} for texts in parting(*lists)]


def automatic_ids_row(around: AutomaticIds) -> dict[str, str]:
    def shown(ids: tuple[int, ...]) -> list[str]:
        return ["?" if i == OTHER or i >= UNKNOWN_IDS else str(i) for i in ids]

    return {"automatic ids": " ".join([*shown(around.before), "TEXT", *shown(around.after)])}


def _pipeline(reading: Reading) -> dict[str, str]:
    return reading.pipeline.described() if reading.pipeline else {"pipeline": f"built by {reading.built_by}"}


def ignores_normalized(reading: Reading) -> bool:
    """A Python tokenizer has no normalizer to match a token after, and neither have some others."""
    return not reading.in_rust or (reading.pipeline is not None and not reading.pipeline.steps("normalizer"))


def without_normalized(reading: R) -> R:
    return dataclasses.replace(
        reading, table={i: replace(token, normalized=False) for i, token in reading.table.items()}
    )


def encodes_like(one: LoaderReading, other: LoaderReading) -> bool:
    """Whether two different loaders give the same ids for any text, as far as the files can show."""
    if ignores_normalized(one) or ignores_normalized(other):
        one, other = without_normalized(one), without_normalized(other)
    if (one.table, one.matching_quirks, one.automatic_ids) != (other.table, other.matching_quirks, other.automatic_ids):
        return False
    if one.pipeline and other.pipeline:
        return one.pipeline.encodes_like(other.pipeline)
    return not one.cls.rust or (one.loader.generation == other.loader.generation and not other.pipeline)
