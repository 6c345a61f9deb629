"""Tokens, roles and settings, free of any file format."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from msgspec import Struct

STANDARD_ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
FLAGS = ("lstrip", "normalized", "rstrip", "single_word", "special")


class Token(Struct, frozen=True, gc=False):
    """A token that is matched whole, before the vocabulary's own splitting."""

    content: str
    lstrip: bool = False
    normalized: bool = False
    rstrip: bool = False
    single_word: bool = False
    special: bool = True

    @property
    def flags(self) -> list[str]:
        return [flag for flag in FLAGS if getattr(self, flag)]


class TokenSet(Struct, frozen=True, dict=True):
    """A tokenizer's added and special tokens, by text and in id order. `ids` lacks those whose id is unknown."""

    tokens: Mapping[str, Token] = {}
    ids: Mapping[str, int] = {}
    roles: Mapping[str, str] = {}
    listed: tuple[str, ...] = ()
    stop: tuple[str, ...] = ()
    settings: Mapping[str, Any] = {}
    # Ids below this belong to the vocabulary proper; added tokens start here.
    vocabulary_size: int | None = None

    @cached_property
    def length(self) -> int:
        """The rows that an embedding table needs."""
        return max(max(self.ids.values(), default=-1) + 1, self.vocabulary_size or 0)

    @property
    def unnumbered(self) -> list[str]:
        return [text for text in self.tokens if text not in self.ids]

    @cached_property
    def table(self) -> dict[int, Token]:
        return {self.ids[text]: token for text, token in self.tokens.items() if text in self.ids}

    @property
    def own_roles(self) -> dict[str, str]:
        """The roles that are particular to this model, such as `image`."""
        return {role: text for role, text in self.roles.items() if role not in STANDARD_ROLES}

    def role_id(self, role: str) -> int | None:
        return self.ids.get(self.roles.get(role, ""))
