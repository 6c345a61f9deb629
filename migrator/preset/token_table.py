"""Tokens as the rows of a table, with runs folded."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from migrator.model import TokenSet
from migrator.preset.range_finding import fold


class Row(NamedTuple):
    """`pattern` is the token's text, or the range that makes all of `texts`."""

    first_id: int | None
    pattern: str
    texts: Sequence[str]
    roles: list[str]
    flags: list[str]
    origin: str

    @property
    def ids(self) -> str:
        if self.first_id is None:
            return "?"
        return f"{self.first_id}-{self.first_id + len(self.texts) - 1}" if len(self.texts) > 1 else str(self.first_id)


def rows_of(tokens: TokenSet, shortest_run: int, origin: Callable[[str], str] = lambda _: "") -> Iterator[Row]:
    roles: dict[str, list[str]] = {}
    for role, text in [*tokens.roles.items(), *(("stop", text) for text in tokens.stop)]:
        roles.setdefault(text, []).append(role)
    listed = set(tokens.listed)

    def likeness(item: tuple[int, str]) -> tuple[int | None, list[str], list[str], str]:
        index, text = item
        offset = tokens.ids[text] - index if text in tokens.ids else None
        return offset, roles.get(text, []), tokens.tokens[text].flags + ["listed"] * (text in listed), origin(text)

    for (_, its_roles, flags, source), group in groupby(enumerate(tokens.tokens), likeness):
        for run in fold([text for _, text in group], shortest_run):
            yield Row(tokens.ids.get(run.texts[0]), run.pattern, run.texts, its_roles, flags, source)
