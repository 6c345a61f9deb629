"""How the two kinds of tokenizer, Rust-backed and pure Python, fill their table of added tokens.

Both can end up matching a token otherwise than their table shows. `matching_quirks` says how, by token text.
"""

from collections.abc import Collection, Iterable, Mapping

from migrator.formats.spelling import OpenToken, settled
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import UNKNOWN_IDS, Vocabulary
from migrator.model import Token
from migrator.readers import quirks
from migrator.readers.transformers.arguments import Spelt, text
from migrator.readers.transformers.declared import Declared, texts
from migrator.readers.transformers.versions import Loader


def _special(token: Token, normalized: bool) -> Token:
    return Token(token.content, token.lstrip, normalized, token.rstrip, token.single_word, True)


def promoted(token: Token) -> Token:
    return _special(token, token.normalized and type(token) is not OpenToken)


def promoted_in_python(token: Token) -> Token:
    return _special(token, token.normalized)


def _distinct_4(declared: Declared) -> list[Spelt]:
    """4.x drops a token that an earlier role has named, but keeps one that is twice in the list."""
    seen = {""}
    found: list[Spelt] = []
    for value in declared.roles.values():
        if (content := text(value)) not in seen:
            seen.add(content)
            found.append(value)
    listed = texts(declared.listed)
    found += [value for content, value in zip(listed, declared.listed, strict=True) if content not in seen]
    if declared.own_roles:
        seen.update(listed)
        own = {text(value): value for value in reversed(declared.own_roles.values())}
        found += [
            own[content] for content in dict.fromkeys(texts([*declared.own_roles.values()])) if content not in seen
        ]
    return found


class RustTable:
    """Stated ids give only an order: a token keeps its id in the vocabulary, or takes the next free one."""

    def __init__(self, vocabulary: Vocabulary, loader: Loader) -> None:
        self.vocabulary, self._loader = vocabulary, loader
        self.tokens: dict[int, Token] = {}
        self.ids: dict[str, int] = {}
        self._after_highest = 0
        # For a token whose flags were replaced: the versions of it that the matcher still holds.
        self._matched: dict[str, list[Token]] = {}
        self.once_normalized: set[str] = set()

    def copy_for(self, loader: Loader) -> "RustTable":
        twin = RustTable(self.vocabulary, loader)
        twin.tokens, twin.ids, twin._after_highest = dict(self.tokens), dict(self.ids), self._after_highest
        twin._matched = {content: list(held) for content, held in self._matched.items()}
        twin.once_normalized = set(self.once_normalized)
        return twin

    def add(self, tokens: Iterable[Token]) -> None:
        ids, table, id_of = self.ids, self.tokens, self.vocabulary.id_of
        earlier = set(ids)
        versions: dict[str, list[Token]] = {}
        for token in tokens:
            content = token.content
            if type(token) is not Token:
                token = settled(token)
            if (token_id := ids.get(content)) is None:
                if not content:
                    continue
                if (token_id := id_of(content)) is None:
                    token_id = max(self.vocabulary.size, self._after_highest)
                if token_id >= self._after_highest:
                    self._after_highest = token_id + 1
                ids[content] = token_id
            elif token is not table[token_id] and token != table[token_id]:
                seen = versions.setdefault(content, [table[token_id]])
                if token in seen and self._loader.ignores_earlier_flags:
                    continue
                seen.append(token)
            table[token_id] = token
        for content, seen in versions.items():
            self.once_normalized.update(token.content for token in seen if token.normalized)
            held = self._matched.setdefault(content, seen[:1] if content in earlier else [])
            if not any(token.special for token in held):
                held += [token for token in seen if token.special][:1] or seen

    def matching_quirks(self, has_normalizer: bool) -> dict[str, str]:
        """The matcher keeps `normalized` from the first special version, and decoding skips it for good."""
        found = {}
        for content, held in self._matched.items():
            final = self.tokens[self.ids[content]]
            modes = {token.normalized for token in held}
            odd = []
            if has_normalizer and not self._loader.matches_by_latest_flags and modes != {final.normalized}:
                odd += [quirks.MATCHED_AFTER if mode else quirks.MATCHED_BEFORE for mode in sorted(modes)]
            if (
                has_normalizer
                and self._loader.matches_by_latest_flags
                and not final.normalized
                and content in self.once_normalized
            ):
                odd.append(quirks.DECODED_NORMALIZED)
            if not final.special and any(token.special for token in held):
                odd.append(quirks.SKIPPED)
            if odd:
                found[content] = ", ".join(odd)
        return found

    def declare(self, table: Mapping[int, Token], declared: Declared, knows_numbering: bool = True) -> None:
        """Without `knows_numbering`, a token that no file gives an id gets one that stands for unknown."""
        entries = [table[token_id] for token_id in sorted(table)]
        is_in_place = table == self.tokens
        present = self.ids.keys() if is_in_place else {*self.ids, *[token.content for token in entries]}
        if self._loader.generation == 4:
            values = _distinct_4(declared)
            special = set(texts(values))
            more = [value for value in values if value not in present]
            # An object counts as present only where an entry has the very same flags.
            if objects := {text(value) for value in more if type(value) is not str}:
                same = {settled(token) for token in entries if token.content in objects}
                more = [value for value in more if isinstance(value, str) or settled(value) not in same]
        else:
            values = declared.in_order(self._loader)
            special = set(texts([*declared.roles.values(), *declared.own_roles.values()]))
            absent = [value for value, content in zip(values, texts(values), strict=True) if content not in present]
            firsts: dict[Spelt, Spelt] = {}
            for value in absent:
                firsts.setdefault(value if isinstance(value, str) else settled(value), value)
            more = list(firsts.values())
        if is_in_place:
            entries = [token for token in entries if not token.special]  # adding the others again does nothing
        tokens = entries + [Token(value) if isinstance(value, str) else value for value in more]
        tokens = [promoted(token) if not token.special and token.content in special else token for token in tokens]
        if not knows_numbering:
            self.add(tokens[: len(entries)])
            tokens, self._after_highest = tokens[len(entries) :], UNKNOWN_IDS
        self.add(tokens)


def stated_table(file: TokenizerJson, loader: Loader) -> RustTable:
    """The table once tokenizer.json's own added tokens are in. It is shared: copy it to add more."""

    def filled() -> RustTable:
        table = RustTable(file.vocabulary, loader)
        table.add([token for _, token in file.added])
        return table

    # Versions differ here only over a token that is stated twice.
    has_repeats = file.remember("repeats", lambda: len({token.content for _, token in file.added}) < len(file.added))
    return file.remember(f"table in {loader.series}" if has_repeats else "table", filled)


class PythonTable:
    """Stated ids are kept, gaps included. A new token's id is the number of entries so far."""

    def __init__(self, vocabulary: Vocabulary, table: Mapping[int, Token], hides_replaced: bool) -> None:
        self.vocabulary = vocabulary
        self.restate(table)
        # SentencePiece classes list their vocabulary by id, so an entry hides the piece whose id it takes.
        self._hides_replaced = hides_replaced
        self._count: int | None = None
        self._searched = vocabulary
        # Tokens that are neither in the table nor special any more, but at which a text is still cut.
        self.still_cut_out: Collection[str] = ()

    def restate(self, table: Mapping[int, Token]) -> None:
        self.tokens = {token_id: settled(token) for token_id, token in table.items()}
        self.ids = {self.tokens[token_id].content: token_id for token_id in sorted(table)}
        # A text that is stated twice encodes to the id that was stated last, which need not be the higher.
        last = {token.content: i for i, token in table.items()} if len(self.ids) < len(table) else {}
        self._encoded_as = {content: i for content, i in last.items() if i != self.ids[content]}

    def matching_quirks(self, has_normalizer: bool) -> dict[str, str]:
        found = {content: f"encoded as {token_id}" for content, token_id in self._encoded_as.items()}
        return found | dict.fromkeys(self.still_cut_out, "a place where text is cut")

    def forget_numbering(self, keeps_vocabulary: bool) -> None:
        """For a class whose code is not known. vocab.json states ids, while a position in a file is only a guess."""
        self._count = UNKNOWN_IDS
        if not keeps_vocabulary:
            self._searched = Vocabulary({})

    def number_by(self, pieces: Vocabulary, counted: Vocabulary, loader: Loader) -> None:
        """A token that is one of `pieces` gets its id there, and the others follow the entries of `counted`."""
        self._searched, self._hides_replaced = pieces, False
        self._count = self._entry_count(counted) if self.tokens or loader.counts_own_vocabulary else pieces.size

    def _entry_count(self, vocabulary: Vocabulary) -> int:
        count = vocabulary.size + sum(vocabulary.id_of(content) is None for content in self.ids)
        if self._hides_replaced:
            count -= sum(self._is_hidden(content, i) for content, i in vocabulary.ids.items() if i in self.tokens)
        return count

    def _is_hidden(self, content: str, token_id: int) -> bool:
        return self._hides_replaced and token_id in self.tokens and content not in self.ids

    def add(self, tokens: Iterable[Token]) -> None:
        for token in tokens:
            if not token.content:
                continue
            token_id = self.ids.get(token.content)
            if token_id is None:
                token_id = self._searched.id_of(token.content)
                if token_id is None or self._is_hidden(token.content, token_id):
                    token_id = self._entry_count(self.vocabulary) if self._count is None else self._count
                    self._count = token_id + 1
            if token_id in self.tokens:
                self._encoded_as[self.tokens[token_id].content] = token_id
            self.ids[token.content] = token_id
            self.tokens[token_id] = token
            self._encoded_as.pop(token.content, None)

    def remove(self, contents: Iterable[str]) -> None:
        """Takes out each text, and whichever entry has the id that it encodes to."""
        for content in contents:
            if content in self.ids:
                self.tokens.pop(self._encoded_as.pop(content, self.ids.pop(content)), None)

    def declare(self, declared: Declared, loader: Loader, plain_flags: Mapping[str, bool] | None = None) -> None:
        """5.x goes by text alone, and so loses the flags of an object.

        With `plain_flags`, plain text becomes an object, and so replaces an object for the same text just before it.
        """
        present = self.ids if plain_flags is None else set(self.ids)
        for value in _distinct_4(declared) if loader.generation == 4 else texts(declared.in_order(loader)):
            if isinstance(value, Token):
                self.add([promoted_in_python(value)])
            elif value not in present:
                self.add([Token(value, **plain_flags or {})])
