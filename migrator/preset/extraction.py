"""The shortest readable preset for a tokenizer."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from migrator.errors import UnknownIds
from migrator.formats import names
from migrator.formats.chat_templates import by_name, inline_template
from migrator.model import FLAGS, Token, TokenSet
from migrator.preset.range_finding import Run, fold
from migrator.preset.ranges import RANGE, Pattern, has_misspelt_range
from migrator.preset.schema import TEMPLATE_NAME, Entry, Preset, is_inline_template
from migrator.readers.llama_cpp.tokenizer import AnyTokenizer
from migrator.wording import some_tokens

_WRAP = "<|{}|>"
_PLAIN = Token("")


def preset_for(tokenizer: AnyTokenizer, base: str | None = None) -> Preset:
    tokens = tokenizer.tokens
    if tokens.unnumbered and tokens.table:
        cause = f"some ids are stated, but not those of {some_tokens(tokens.unnumbered)}"
        raise UnknownIds(cause, tokenizer.folder.place, "Run `tokmig migrate --vocab` first")
    writer = _Writer(tokens)
    settings = dict(tokens.settings)
    template = _inline_templates(settings.get("chat_template"))
    if template:
        del settings["chat_template"]
    order = writer.order
    return Preset(
        base=base,
        targets=own_targets(tokenizer),
        wrap=_WRAP if writer.wraps else None,
        first_id=writer.first_id,
        roles={role: writer.items([text])[0] for role, text in tokens.roles.items()},
        tokens=list(writer.entries()),
        list_order=[]
        if [t for t in order if t in writer.listed] == list(tokens.listed)
        else writer.items(tokens.listed),
        stop=writer.items([text for text in tokens.stop if text in tokens.tokens]),
        as_objects=spelt_as_objects(tokenizer),
        chat_template=template,
        config=settings,
    )


def _inline_templates(value: Any) -> str | dict[str, str] | None:
    """The value as a preset's `chat_template`, if it would come back the same from there."""
    named = by_name(value)
    fits = all(TEMPLATE_NAME.fullmatch(name) and is_inline_template(text) for name, text in named.items())
    if not (fits and "default" in named and inline_template(named) == value):
        return None
    return value if isinstance(value, str) else named


def own_targets(tokenizer: AnyTokenizer) -> list[str]:
    """The format that a tokenizer without a vocabulary came in, if that is not the unified one."""
    folder = tokenizer.folder
    if tokenizer.has_vocabulary or names.DECODER in folder.config:
        return []
    if names.CONFIG not in folder or names.MAP in folder:
        return ["legacy"]
    return ["v5"] if tokenizer.tokens.unnumbered else []


def spelt_as_objects(tokenizer: AnyTokenizer) -> list[str]:
    legacy_map = tokenizer.folder.json(names.MAP) if names.DECODER not in tokenizer.folder.config else {}
    roles = [role for role in tokenizer.tokens.roles if isinstance(legacy_map.get(f"{role}_token"), dict)]
    return roles + ["list"] * any(isinstance(item, dict) for item in legacy_map.get(names.LIST) or ())


class _Writer:
    def __init__(self, tokens: TokenSet) -> None:
        self._tokens, self.listed = tokens, set(tokens.listed)
        numbered = [text for text in tokens.tokens if text in tokens.ids]
        in_roles = set(tokens.roles.values())
        # A plain token that has a role and no id needs no entry besides the role.
        rest = (t for t, token in tokens.tokens.items() if t not in in_roles or replace(token, content="") != _PLAIN)
        self.order = list(dict.fromkeys([*numbered, *tokens.listed, *rest]))
        # Ids below `first_id` may have holes, so it is where the last unbroken run starts, if not past the vocabulary.
        taken = set(tokens.table)
        last_run = max((token_id for token_id in taken if token_id - 1 not in taken), default=None)
        self.first_id = max((i for i in (last_run, tokens.vocabulary_size) if i is not None), default=None)
        texts = list(tokens.tokens)
        self.wraps = sum(map(_is_wrapped, texts)) >= 3 and not any(re.fullmatch(r"\w+", text) for text in texts)

    def entries(self) -> Iterator[str | Entry]:
        ids, following = self._tokens.ids, self.first_id

        def likeness(item: tuple[int, str]) -> tuple[Any, ...]:
            index, text = item
            token = self._tokens.tokens[text]
            flags = {flag: getattr(token, flag) for flag in FLAGS if getattr(token, flag) != getattr(_PLAIN, flag)}
            return ids[text] - index if text in ids else None, flags | (
                {} if (text in self.listed) == token.special else {"listed": False}
            )

        for (_, flags), group in groupby(enumerate(self.order), likeness):
            for entry, texts in self._grouped([text for _, text in group]):
                first = ids.get(texts[0])
                entry = replace(entry, id=None if first == following else first, **flags)
                if first is not None and following is not None:
                    following = max(following, first + len(texts))
                yield _shortest(entry)

    def items(self, texts: Sequence[str]) -> list[str | Entry]:
        return [_shortest(entry) for entry, _ in self._grouped(texts)]

    def _grouped(self, texts: Sequence[str]) -> Iterator[tuple[Entry, Sequence[str]]]:
        for unit, group in groupby(texts, lambda text: text[0] if text.isspace() and len(set(text)) == 1 else None):
            same = list(group)
            if unit and len(same) >= 3:
                yield Entry(repeat=unit, times=list(map(len, same))), same
                continue
            for is_literal, runs in groupby(fold(same), _must_be_literal):
                found = list(runs)
                patterns = [run.pattern if is_literal else self._unwrapped(run.pattern) for run in found]
                value = patterns[0] if len(patterns) == 1 else patterns
                yield (
                    Entry(literal=value) if is_literal else Entry(token=value),
                    [t for run in found for t in run.texts],
                )

    def _unwrapped(self, pattern: str) -> str:
        inside = pattern[2:-2]
        can = self.wraps and pattern.startswith("<|") and pattern.endswith("|>") and inside and Pattern(inside).is_bare
        return inside if can else pattern


def _must_be_literal(run: Run) -> bool:
    return len(run.texts) == 1 and (bool(RANGE.search(run.pattern)) or has_misspelt_range(run.pattern))


def _is_wrapped(text: str) -> bool:
    return re.fullmatch(r"<\|\w+\|>", text) is not None


def _shortest(entry: Entry) -> str | Entry:
    return entry.token if isinstance(entry.token, str) and entry == Entry(token=entry.token) else entry
