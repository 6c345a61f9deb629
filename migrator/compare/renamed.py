"""What a tokenizer becomes under a rename, and under nothing else."""

import dataclasses
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any, TypeVar

from msgspec.structs import replace

from migrator.compare.differences import Unequal
from migrator.compare.readings import ignores_normalized, without_normalized
from migrator.formats.vocabulary import Merge, Vocabulary
from migrator.model import Token
from migrator.readers.pipeline import STAGES, Pipeline
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.templating import token_text

T = TypeVar("T")

# The aspects whose values may spell a token.
_SPELLING_TOKENS = ("setting", "template", "stop", "model setting", "pipeline", "automatic ids")


class Renames:
    """`pairs` are old and new texts. `tokens` are all the added tokens: one that holds an old text is left alone."""

    def __init__(self, pairs: Mapping[str, str] | None = None, tokens: Collection[str] = ()) -> None:
        self.pairs, self._tokens = pairs or {}, tokens
        self._vocabularies: dict[Vocabulary, Vocabulary] = {}

    def __bool__(self) -> bool:
        return bool(self.pairs)

    def text(self, text: str) -> str:
        return self.pairs.get(text, text)

    def keys(self, table: dict[str, T]) -> dict[str, T]:
        renamed = dict(table)
        moved = {new: renamed.pop(old) for old, new in self.pairs.items() if old in table}
        renamed.update(moved)
        return renamed

    def token(self, token: Token) -> Token:
        return replace(token, content=self.pairs[token.content]) if token.content in self.pairs else token

    def vocabulary(self, old: Vocabulary) -> Vocabulary:
        if all(old.id_of(text) is None for text in self.pairs):
            return old
        if old not in self._vocabularies:  # loaders share one, and it may have a quarter of a million tokens
            self._vocabularies[old] = _Renamed(old, Renames(self.pairs))
        return self._vocabularies[old]

    def pipeline(self, old: Pipeline, new: Pipeline) -> Pipeline:
        """`old`, with each stage of `new` that differs from it by the names alone."""
        if not self:
            return old
        stages = {stage: getattr(new, stage) for stage in STAGES}
        return old.replaced(**{key: value for key, value in stages.items() if self.turns(getattr(old, key), value)})

    def readings(self, old: LoaderReading, new: LoaderReading) -> tuple[LoaderReading, LoaderReading]:
        """What `new` should be, and `new` as it is to be held against that."""
        if not self:
            return old, new
        expected = dataclasses.replace(
            old,
            roles={role: self.text(text) for role, text in old.roles.items()},
            listed=tuple(map(self.text, old.listed)),
            table={token_id: self.token(token) for token_id, token in old.table.items()},
            matching_quirks={self.text(text): quirk for text, quirk in old.matching_quirks.items()},
            vocabulary=self.vocabulary(old.vocabulary) if old.knows_vocabulary else old.vocabulary,
            pipeline=self.pipeline(old.pipeline, new.pipeline) if old.pipeline and new.pipeline else old.pipeline,
        )
        # A role that the class supplied is now stated, and takes its entry's `normalized`. Where that is idle, let it.
        return (without_normalized(expected), without_normalized(new)) if ignores_normalized(old) else (expected, new)

    def drop_from(self, rows: Unequal) -> None:
        """Drops the rows that differ by the names alone."""
        for aspect in _SPELLING_TOKENS if self else ():
            rows.drop(aspect, self.turns)

    def turns(self, old: Any, new: Any) -> bool:
        """Whether `new` is `old`, except that it may spell the new names."""
        if old == new:
            return True
        if isinstance(old, dict) and isinstance(new, dict):
            keys = {key: key if key in new else self.text(key) for key in old}
            return set(keys.values()) == set(new) and all(self.turns(old[key], new[keys[key]]) for key in old)
        if isinstance(old, list | tuple) and isinstance(new, list | tuple):
            return len(old) == len(new) and all(map(self.turns, old, new))
        if isinstance(old, Token):
            return bool(self.token(old) == new)
        if not (self and isinstance(old, str)):
            return False
        ways = (token_text.renamed_in_text, token_text.renamed_in_pattern, token_text.renamed)
        return self.text(old) == new or any(way(old, self.pairs, self._tokens) == new for way in ways)


class _Renamed(Vocabulary):
    def __init__(self, old: Vocabulary, renames: Renames) -> None:
        super().__init__(renames.keys(old.ids))
        self._old, self._renames = old, renames

    @property
    def merges(self) -> list[Merge] | None:
        return self._old.merges

    @cached_property
    def scores(self) -> dict[str, float]:
        return self._renames.keys(self._old.scores)

    @property
    def shadowed(self) -> dict[int, str]:
        return {token_id: self._renames.text(text) for token_id, text in self._old.shadowed.items()}

    @property
    def options(self) -> dict[str, Any]:
        return self._old.options
