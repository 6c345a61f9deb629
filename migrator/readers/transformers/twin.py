"""The Python tokenizer that transformers 4 converts to a Rust one. The post-processor gets its ids from it."""

from collections.abc import Callable, Mapping
from functools import cached_property

from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.transformers.backends import PythonTable


class PythonTwin:
    """`stated` is the table that it starts from. Its own is built only for a token that it may number otherwise."""

    def __init__(self, stated: Mapping[int, Token], build: Callable[[], PythonTable]) -> None:
        self._stated, self._build = stated, build

    @cached_property
    def _table(self) -> PythonTable:
        return self._build()

    def id_of(self, text: str, vocabulary: Vocabulary) -> int | None:
        """None where the text is no added token of the twin's."""
        usual = vocabulary.id_of(text)
        stated = [token_id for token_id, token in self._stated.items() if token.content == text]
        agrees = stated == [usual] if stated else usual is not None and usual not in self._stated
        return usual if agrees else self._table.ids.get(text)
