"""The model of a pipeline, which turns one word into tokens."""

from collections import deque
from collections.abc import Callable
from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.library import calling
from migrator.readers.model_tables import tables_of
from migrator.readers.pipeline import Pipeline

# From a word to (id, text) for each of its tokens. Raises LibraryError.
Model = Callable[[str], list[tuple[int, str]]]
_BYTE_PIECES = "<0x{:02X}>"


class _Built(NamedTuple):
    vocabulary: Vocabulary
    options: Json
    model: Model


# The readers of one folder mostly have the same model.
_recent: deque[_Built] = deque(maxlen=3)


def model_for(pipeline: Pipeline, vocabulary: Vocabulary) -> Model:
    options = pipeline.steps("model")[0]
    for built in tuple(_recent):
        if built.options == options and vocabulary.is_copy_of(built.vocabulary):
            return built.model
    model = _Unigram(options, vocabulary) if options["type"] == "Unigram" else _whole(pipeline.model, vocabulary)
    _recent.append(_Built(vocabulary, options, model))
    return model


def _whole(options: Json, vocabulary: Vocabulary) -> Model:
    from tokenizers import models

    # Dropout would make every trial come out differently.
    given = {key: value for key, value in options.items() if key not in ("type", "dropout") and value is not None}
    tables = tables_of(vocabulary, options["type"])
    with calling():
        model = getattr(models, options["type"])(**tables, **given)

    def tokens(word: str) -> list[tuple[int, str]]:
        with calling():
            return [(token.id, token.value) for token in model.tokenize(word)]

    return tokens


class _Unigram:
    """The library takes most of a second to index a large Unigram model. It is given just what a word can reach."""

    def __init__(self, options: Json, vocabulary: Vocabulary) -> None:
        self._pieces: list[tuple[str, float]] = tables_of(vocabulary, "Unigram")["vocab"]
        self._ids, self._unknown, self._has_bytes = vocabulary.ids, options.get("unk_id"), "byte_fallback" in options

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._ids), default=0)

    @cached_property
    def _least_likely(self) -> tuple[str, float]:
        """Unknown text is scored from the lowest score, so that goes along, under a text that no word holds."""
        return "\ud7ff" * (self._longest + 1), min(self._pieces, key=itemgetter(1))[1]

    def __call__(self, word: str) -> list[tuple[int, str]]:
        from tokenizers import models

        longest, ids = self._longest, self._ids
        reachable = {word[start:end] for start in range(len(word)) for end in range(start + 1, start + longest + 1)}
        if self._has_bytes:
            reachable.update(map(_BYTE_PIECES.format, word.encode()))
        always: set[int] = set() if self._unknown is None else {self._unknown}
        kept = sorted(always.union(ids[text] for text in reachable if text in ids))
        with calling():
            unknown = None if self._unknown is None else kept.index(self._unknown)
            model = models.Unigram([*(self._pieces[i] for i in kept), self._least_likely], unknown, self._has_bytes)
            return [(kept[token.id], self._pieces[kept[token.id]][0]) for token in model.tokenize(word)]
