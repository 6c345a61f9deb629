"""The tokens, types, scores and merges that a GGUF header states."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, repeat

from migrator.formats.gguf import keys
from migrator.formats.gguf.header import Header
from migrator.formats.sentencepiece_model import CONTROL, NORMAL, UNKNOWN, UNUSED, USER_DEFINED
from migrator.formats.vocabulary import Merge, Vocabulary, by_position
from migrator.readers.llama_cpp.defaults import KNOWN_NAMES

# The types of token that are matched whole in a text, as added tokens are.
MATCHED_TYPES = frozenset({CONTROL, UNKNOWN, USER_DEFINED})
_FILLER = re.compile(r"\[PAD\d+\]")


def filler(token_id: int) -> str:
    """What llama.cpp's converter calls an embedding row that has no token."""
    return f"[PAD{token_id}]"


class GgufVocabulary(Vocabulary):
    """`texts` and `types` cover every id. `ids` is the vocabulary proper: no filler, and nothing from `size` on."""

    def __init__(self, header: Header, known_texts: Iterable[str] = ()) -> None:
        """A text that is equal to the one of `known_texts` at its id is not kept in memory a second time."""
        super().__init__()
        self._header = header
        pairs = zip(header.iter_texts(keys.TOKENS), chain(known_texts, repeat("")), strict=False)
        self.texts = [known if known == text else text for text, known in pairs]
        stated = header.get_list(keys.TYPES, int) or []
        self.types: list[int] = stated[: len(self.texts)] + [NORMAL] * (len(self.texts) - len(stated))

    @cached_property
    def not_normal(self) -> list[int]:
        return [token_id for token_id, kind in enumerate(self.types) if kind != NORMAL]

    @cached_property
    def fillers(self) -> set[int]:
        """Ollama makes them user-defined."""
        return {
            i for i in self.not_normal if self.types[i] in (UNUSED, USER_DEFINED) and _FILLER.fullmatch(self.texts[i])
        }

    @cached_property
    def added(self) -> list[int]:
        return [i for i in self.not_normal if self.types[i] in MATCHED_TYPES and i not in self.fillers]

    @cached_property
    def ids(self) -> dict[str, int]:
        ids = by_position(self.texts[: self.size])
        for token_id in self.fillers:
            ids.pop(self.texts[token_id], None)
        return ids

    @cached_property
    def known_ids(self) -> dict[str, int]:
        """Of the tokens that llama.cpp knows by their text."""
        return {text: token_id for token_id, text in enumerate(self.texts) if text in KNOWN_NAMES}

    @cached_property
    def size(self) -> int:
        """Up to the last ordinary token."""
        others = self.fillers.union(self.added)
        return next((i + 1 for i in reversed(range(len(self.texts))) if i not in others), 0)

    def has_merges_of(self, other: "GgufVocabulary") -> bool:
        return self._header.values.get(keys.MERGES) == other._header.values.get(keys.MERGES)

    def merge_lines(self) -> Iterator[str]:
        return self._header.iter_texts(keys.MERGES)

    @cached_property
    def merges(self) -> list[Merge] | None:
        return [line.partition(" ")[::2] for line in self.merge_lines()] if keys.MERGES in self._header.values else None

    @cached_property
    def score_list(self) -> list[float] | None:
        return self._header.get_list(keys.SCORES, float, int)

    @cached_property
    def scores(self) -> dict[str, float]:
        return dict(zip(self.texts, self.score_list or (), strict=False))
