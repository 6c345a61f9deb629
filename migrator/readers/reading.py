"""What one reader makes of a tokenizer, in terms that suit any reader."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import UNKNOWN_IDS, StatedVocabulary, Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline
from migrator.readers.post_processor import AutomaticIds
from migrator.readers.quirks import MATCHED_AFTER, MATCHED_BEFORE, SKIPPED, is_matched_twice


@dataclass(kw_only=True)
class Reading:
    # The reader's name, such as `4.57` or `llama.cpp`.
    reader: str
    # The class or program that splits the text, which is all that is known of it where there is no `pipeline`.
    built_by: str
    # Text is split by the `tokenizers` library, not by the reader's own code.
    in_rust: bool
    roles: dict[str, str]
    listed: tuple[str, ...]
    table: dict[int, Token]
    # By text: how a token is matched otherwise than its flags say.
    matching_quirks: dict[str, str]
    settings: Json
    automatic_ids: AutomaticIds
    # How two texts are joined, with type ids, where that is known.
    pair: str | None = None
    post_processor: Json | None = None
    pipeline: Pipeline | None
    # For a reader that splits text in Python: a pipeline that gives the same ids, where one is known.
    equivalent: Pipeline | None = None
    vocabulary: Vocabulary
    # A `normalized` token decodes to its normalized text, which is then not known as special.
    decodes_normalized: bool = False
    # What the reader's own code does to decoded text.
    after_decoding: Callable[[str], str] = str
    # Files that the reader opens and tokmig does not model, which can be compared only as bytes.
    unmodelled: dict[str, File] = field(default_factory=dict)
    # Why the reader refuses the folder as it stands. The reading is then what it would be without that.
    refusal: LoadFailure | None = None
    # The class is one whose numbering is known, so ids that no file states can be trusted too.
    verified: bool = False

    @cached_property
    def ids(self) -> dict[str, int]:
        """The ids of added and special tokens, where they can be known."""
        return {self.table[i].content: i for i in sorted(self.table) if i < UNKNOWN_IDS}

    @property
    def rust_form(self) -> Pipeline | None:
        """A pipeline with which `tokenizers` gives this reader's ids."""
        return self.pipeline if self.in_rust else self.equivalent

    @property
    def can_be_stated(self) -> bool:
        """Whether some flags make `tokenizers` match each added token as this reader does."""
        return not any(map(is_matched_twice, self.matching_quirks.values()))

    @cached_property
    def table_as_matched(self) -> dict[int, Token]:
        """The table with the flags that really act, where `matching_quirks` says that they are others."""

        def acting(token: Token, quirk: str) -> Token:
            normalized = MATCHED_BEFORE not in quirk and (token.normalized or MATCHED_AFTER in quirk)
            return replace(token, normalized=normalized, special=token.special or SKIPPED in quirk)

        if not self.in_rust:  # there is no normalizer to match a token after
            return {i: replace(token, normalized=False) for i, token in self.table.items()}
        quirks = self.matching_quirks
        return {i: acting(t, quirks[t.content]) if t.content in quirks else t for i, t in self.table.items()}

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
        is_word_piece = self.pipeline is not None and self.pipeline.model["type"] == "WordPiece"
        return not (is_word_piece and "unk" in self.roles and self.vocabulary.id_of(self.roles["unk"]) is None)

    def role_id(self, role: str) -> int | None:
        return self.ids.get(self.roles.get(role, ""))

    def id_of(self, text: str) -> int | None:
        return self.ids[text] if text in self.ids else self.vocabulary.id_of(text)

    def text_of(self, token_id: int) -> str | None:
        if token_id in self.table:
            return self.table[token_id].content
        return next((text for text, found in self.vocabulary.ids.items() if found == token_id), None)
