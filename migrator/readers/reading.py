"""One loader's view of a tokenizer."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.automatic_ids import AutomaticIds
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.pipelines import Pipeline
from migrator.readers.transformers.sources import UNKNOWN_IDS, StatedVocabulary
from migrator.readers.transformers.versions import (
    BY_AUTHORITY,
    Loader,
)


@dataclass
class Reading:
    loader: Loader
    cls: TokenizerClass
    roles: dict[str, str]
    listed: tuple[str, ...]
    table: dict[int, Token]
    matching_quirks: dict[str, str]
    settings: Json
    automatic_ids: AutomaticIds
    pipeline: Pipeline | None
    vocabulary: Vocabulary
    # Why AutoTokenizer refuses the folder as it stands. The reading is then what it would be without that.
    refusal: LoadFailure | None = None
    # The class is one whose numbering is known, so ids that no file states can be trusted too.
    verified: bool = False

    @cached_property
    def ids(self) -> dict[str, int]:
        """The ids of added and special tokens, where they can be known."""
        return {self.table[i].content: i for i in sorted(self.table) if i < UNKNOWN_IDS}

    @cached_property
    def special(self) -> list[str]:
        """Every token that has a role or is listed."""
        return [text for text in dict.fromkeys([*self.roles.values(), *self.listed]) if text]

    @property
    def lacks_vocabulary(self) -> bool:
        return self.refusal is not None and self.refusal.cause is Cause.NO_VOCABULARY

    @property
    def knows_vocabulary(self) -> bool:
        return not isinstance(self.vocabulary, StatedVocabulary)

    @property
    def has_its_unknown_token(self) -> bool:
        """WordPiece looks for it in the vocabulary alone."""
        is_word_piece = self.pipeline is not None and self.pipeline.model.startswith("WordPiece")
        return not (is_word_piece and "unk" in self.roles and self.vocabulary.id_of(self.roles["unk"]) is None)

    def role_id(self, role: str) -> int | None:
        return self.ids.get(self.roles.get(role, ""))

    def id_of(self, text: str) -> int | None:
        return self.ids[text] if text in self.ids else self.vocabulary.id_of(text)

    def text_of(self, token_id: int) -> str | None:
        if token_id in self.table:
            return self.table[token_id].content
        return next((text for text, found in self.vocabulary.ids.items() if found == token_id), None)


class Readings(NamedTuple):
    loaded: dict[Loader, Reading]
    failures: dict[Loader, LoadFailure]

    @property
    def working(self) -> dict[Loader, Reading]:
        """The loaders that read the folder just as it is."""
        return {loader: reading for loader, reading in self.loaded.items() if reading.refusal is None}

    @property
    def best(self) -> Reading | None:
        among = self.working or self.loaded
        return next((among[loader] for loader in BY_AUTHORITY if loader in among), None)
