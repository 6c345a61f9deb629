"""The tokens of a preset while it is being expanded: who has which id."""

import math

from msgspec.structs import replace

from migrator import limits
from migrator.compare.compatibility import is_reserved_slot
from migrator.formats.vocabulary import Vocabulary
from migrator.model import FLAGS, Token, TokenSet
from migrator.preset.layers import Spec
from migrator.wording import quoted


class Numbering:
    """`vocabulary` is the base's. `start` is where added tokens begin; lower ids belong to the vocabulary."""

    def __init__(self, base: TokenSet, vocabulary: Vocabulary | None, first_id: int | None) -> None:
        self.tokens, self.ids = dict(base.tokens), dict(base.ids)
        self.listed = dict.fromkeys(base.listed)
        self.roles = dict(base.roles)
        self.owners = {token_id: text for text, token_id in base.ids.items()}
        self.start = base.length if vocabulary else first_id
        # Present name to the name in the base's files.
        self.renamed: dict[str, str] = {}
        self._later_names: dict[str, str] = {}
        self._vocabulary, self._next = vocabulary, self.start
        # Without a base or `first_id`, numbering starts at the lowest pinned id.
        self._has_given_start = self.start is not None
        self._base = base.tokens
        # The tokens that the preset has named, each with its place in the order of naming.
        self.named: dict[str, int] = {}
        self.made_ordinary: dict[str, Spec] = {}
        self.pins: dict[int, Spec] = {}

    def _in_vocabulary(self, text: str) -> int | None:
        return self._vocabulary.id_of(text) if self._vocabulary and text not in self._later_names else None

    def has(self, text: str) -> bool:
        return text in self.tokens or self._in_vocabulary(text) is not None

    def id_of(self, text: str) -> int | None:
        return self.ids[text] if text in self.ids else self._in_vocabulary(text)

    def present_name(self, text: str) -> str:
        while text in self._later_names and text not in self.tokens:
            text = self._later_names[text]
        return text

    def put(self, spec: Spec, texts: list[str], listed_by_default: bool = True) -> None:
        """Adds the tokens, or restates those that are there."""
        entry = spec.entry
        flags = {flag: value for flag in FLAGS if (value := getattr(entry, flag)) is not None}
        for index, text in enumerate(texts):
            is_new = text not in self.tokens
            self._number(spec, text, None if entry.id is None else entry.id + index, is_new)
            token = self.tokens[text] = Token(text, **flags) if is_new else replace(self.tokens[text], **flags)
            self.named.setdefault(text, len(self.named))
            if entry.special is False:
                self.made_ordinary[text] = spec
            if entry.listed and not token.special:
                raise spec.error(f"{quoted(text)} is not special, and so cannot be listed", key="listed")
            if entry.listed is False or not token.special:
                self.listed.pop(text, None)
            elif entry.listed or (is_new and listed_by_default):
                self.listed[text] = None

    def _number(self, spec: Spec, text: str, pinned: int | None, is_new: bool) -> None:
        token_id = self.id_of(text)
        if token_id is not None and pinned not in (None, token_id):
            raise spec.error(f"{quoted(text)} already has id {token_id}, not {pinned}", "A token keeps its id", "id")
        if token_id is None and pinned is not None:
            self._refuse_taken(spec, text, pinned)
            token_id = pinned
            self.pins[pinned] = spec
            if self.start is None or (pinned < self.start and not self._has_given_start):
                self.start = pinned
            if pinned >= self.start:
                self._next = pinned + 1
        elif token_id is None and is_new and self._next is not None:
            while self._next in self.owners:
                self._next += 1
            token_id = self._next
        if token_id is not None:
            if token_id > limits.HIGHEST_ID:
                raise spec.error(f"{quoted(text)} would get an id past {limits.HIGHEST_ID:,}")
            self.ids[text], self.owners[token_id] = token_id, text

    def _refuse_taken(self, spec: Spec, text: str, token_id: int) -> None:
        owner = self.owners.get(token_id)
        if owner is None and self._vocabulary and token_id < (self.start or 0):
            owner = next((piece for piece, found in self._vocabulary.ids.items() if found == token_id), "")
        if owner is not None:
            can_yield = owner in self.tokens or is_reserved_slot(owner)
            hint = "Choose a free id" + (", or give that token a new name under `rename`" if can_yield else "")
            raise spec.error(f"{quoted(text)} cannot have id {token_id}, which {quoted(owner)} has", hint, "id")

    def continue_at_the_end(self) -> None:
        if self._next is not None:
            self._next = max(self._next, max(self.owners, default=0))

    def put_filler(self, text: str, token_id: int) -> None:
        self.tokens[text], self.ids[text], self.owners[token_id] = Token(text), token_id, text

    def rename(self, spec: Spec, old: str, new: str) -> None:
        if old == new:
            return
        if self.has(new):
            raise spec.error(f"{quoted(new)} is already a token, so {quoted(old)} cannot take that name")
        if (
            old in self.renamed
            or self._in_vocabulary(old) is not None
            or (old in self._base and old not in self._later_names)
        ):
            self.renamed[new] = self.renamed.pop(old, old)
        if (token_id := self.id_of(old)) is not None:
            self.ids.pop(old, None)
            self.ids[new], self.owners[token_id] = token_id, new
        if old in self.tokens:
            self.tokens[new] = replace(self.tokens.pop(old), content=new)
        for table in (self.listed, self.named, self.made_ordinary):
            if old in table:
                table[new] = table.pop(old)  # type: ignore[assignment]
        self.roles = {role: new if text == old else text for role, text in self.roles.items()}
        self._later_names[old] = new

    def in_order(self) -> list[str]:
        """By id, and where there is none, as they were named."""
        return sorted(self.tokens, key=lambda text: (self.ids.get(text, math.inf), self.named.get(text, -1)))
