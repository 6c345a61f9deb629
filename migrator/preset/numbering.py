"""The tokens of a preset while it is being expanded: who has which id."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from migrator import limits
from migrator.formats.reserved_slots import is_reserved_slot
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
        self.initial_words: dict[str, str] = {}
        # Each removed token, with the id that it had and the entry that removed it.
        self.removed: dict[str, tuple[int | None, Spec]] = {}
        # The ids that `fill` has named and that no token has taken since.
        self.fillers: set[int] = set()
        # The ids of reserved slots that the preset has put to use.
        self.used_slots: set[int] = set()
        # Tokens that only `roles` has named. They are unlisted until `tokens` names them too.
        self.only_in_roles: dict[str, None] = {}
        self._follows_pin = False
        # Names that the base no longer has because it was made from this preset's parents. They are passed over.
        self.spent: Collection[str] = ()

    def _in_vocabulary(self, text: str) -> int | None:
        return self._vocabulary.id_of(text) if self._vocabulary and text not in self._later_names else None

    def has(self, text: str) -> bool:
        return text in self.tokens or self._in_vocabulary(text) is not None

    def is_removed(self, text: str) -> bool:
        return (text in self.removed or text in self.spent) and text not in self.tokens

    def id_of(self, text: str) -> int | None:
        return self.ids[text] if text in self.ids else self._in_vocabulary(text)

    def present_name(self, text: str) -> str:
        passed = set()  # renames may lead in a circle
        while text in self._later_names and text not in self.tokens and text not in passed:
            passed.add(text)
            text = self._later_names[text]
        return text

    def put(self, spec: Spec, texts: list[str], as_role: bool = False) -> None:
        """Adds the tokens, or restates those that are there."""
        entry = spec.entry
        flags = {flag: value for flag in FLAGS if (value := getattr(entry, flag)) is not None}
        for index, text in enumerate(texts):
            if text in self.spent:
                continue
            is_new = text not in self.tokens
            self._number(spec, text, entry.id + index if isinstance(entry.id, int) else None, is_new)
            token = self.tokens[text] = Token(text, **flags) if is_new else replace(self.tokens[text], **flags)
            self.named.setdefault(text, len(self.named))
            if entry.id == "free" and text in self.ids:
                self.used_slots.add(self.ids[text])  # though its name may look like a slot's
            if entry.init is not None:
                self.initial_words[text] = entry.init
            if entry.special is False:
                self.made_ordinary[text] = spec
            if entry.listed and not token.special:
                raise spec.error(f"{quoted(text)} is not special, and so cannot be listed", key="listed")
            if entry.listed is False or not token.special:
                self.listed.pop(text, None)
            elif entry.listed or (is_new and not as_role):
                self.listed[text] = None
            if is_new and as_role and entry.listed is None:
                self.only_in_roles[text] = None

    def put_entry(self, spec: Spec, texts: list[str]) -> None:
        """As `put`, for an entry under `tokens`."""
        for text in texts:
            if text in self.only_in_roles:
                del self.only_in_roles[text]
                self.listed[text] = None
        self.put(spec, texts)

    def _number(self, spec: Spec, text: str, pinned: int | None, is_new: bool) -> None:
        token_id = self.id_of(text)
        if token_id is not None and pinned not in (None, token_id):
            raise spec.error(f"{quoted(text)} already has id {token_id}, not {pinned}", "A token keeps its id", "id")
        if token_id is None and pinned is not None:
            self._drop_filler(pinned)
            self._refuse_taken(spec, text, pinned)
            token_id = pinned
            self.pins[pinned] = spec
            if self.start is None or (pinned < self.start and not self._has_given_start):
                self.start = pinned
            if pinned >= self.start:
                self._next, self._follows_pin = pinned + 1, True
        elif token_id is None and is_new and self._next is not None:
            while self._next in self.owners and not (self._follows_pin and self._next in self.fillers):
                self._next += 1
            token_id = self._next
            self._drop_filler(token_id)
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

    @contextmanager
    def at_the_end(self) -> Iterator[None]:
        """Meanwhile, new tokens follow the highest id, and not the last pin."""
        resume, self._follows_pin = self._next, False
        if self._next is not None:
            self._next = max(self._next, max(self.owners, default=0))
        yield
        self._next, self._follows_pin = self._next if resume is None else resume, False

    def put_filler(self, text: str, token_id: int) -> None:
        self.tokens[text], self.ids[text], self.owners[token_id] = Token(text), token_id, text
        self.fillers.add(token_id)

    def _drop_filler(self, token_id: int) -> None:
        """A name from `fill` gives way to a token that is pinned at its id."""
        if token_id in self.fillers and self.owners[token_id] not in self.named:
            self.fillers.remove(token_id)
            self._forget(self.owners[token_id])

    def _forget(self, text: str) -> None:
        if text in self.ids:
            self.owners.pop(self.ids.pop(text), None)
        del self.tokens[text]
        for table in self._tables_by_text():
            table.pop(text, None)

    def _tables_by_text(self) -> tuple[dict[str, Any], ...]:
        return self.listed, self.named, self.made_ordinary, self.initial_words, self.only_in_roles

    def remove(self, removals: dict[str, Spec]) -> None:
        """Ids that this frees at the end are given out again."""
        for text, spec in removals.items():
            token_id = self.ids.get(text)
            self.removed[text] = token_id, spec
            self._forget(text)
            if token_id is not None:
                self.fillers.discard(token_id)
                self.used_slots.discard(token_id)
                if self._vocabulary and self.start is not None and token_id >= self._vocabulary.size:
                    self.start = min(self.start, token_id)
        if removals and self.start is not None:
            self._next = max(self.start, max(self.owners, default=-1) + 1)

    def reserved_slots(self, fill_names: Collection[str]) -> list[tuple[int, str]]:
        """Each slot's id and name, lowest first, whether it is an added token or in the vocabulary."""
        fillers = {i for i, text in self.owners.items() for name in fill_names if text == name.replace("{id}", str(i))}
        pieces = self._vocabulary.ids.items() if self._vocabulary else ()
        texts = {token_id: text for text, token_id in pieces if text[-1:] in ">]0123456789"} | self.owners
        return sorted(
            (token_id, text)
            for token_id, text in texts.items()
            if (token_id in fillers or is_reserved_slot(text)) and token_id not in self.used_slots
        )

    def take_slot(self, spec: Spec, slot: str, text: str) -> None:
        """The token starts afresh, with none of the slot's flags."""
        self.rename(spec, slot, text)
        self.tokens.pop(text, None)
        for table in self._tables_by_text():
            table.pop(text, None)

    def recall_rename(self, old: str, new: str) -> None:
        """The base has had this rename, and the preset may still use the old name."""
        self._later_names[old] = new

    def rename(self, spec: Spec, old: str, new: str) -> None:
        if old == new:
            return
        if self.has(new):
            raise spec.error(f"{quoted(new)} is already a token, so {quoted(old)} cannot take that name")
        if new in self.removed and new in self._base:
            raise spec.error(f"{quoted(new)} is removed from the base, so {quoted(old)} cannot take that name")
        if (
            old in self.renamed
            or self._in_vocabulary(old) is not None
            or (old in self._base and old not in self._later_names)
        ):
            self.renamed[new] = self.renamed.pop(old, old)
        if (token_id := self.id_of(old)) is not None:
            self.ids.pop(old, None)
            self.ids[new], self.owners[token_id] = token_id, new
            self.fillers.discard(token_id)
            self.used_slots.discard(token_id)  # a reserved name makes it a slot again
        if old in self.tokens:
            self.tokens[new] = replace(self.tokens.pop(old), content=new)
        for table in self._tables_by_text():
            if old in table:
                table[new] = table.pop(old)
        self.roles = {role: new if text == old else text for role, text in self.roles.items()}
        self._later_names[old] = new

    def in_order(self) -> list[str]:
        """By id, and where there is none, as they were named."""
        return sorted(self.tokens, key=lambda text: (self.ids.get(text, math.inf), self.named.get(text, -1)))
