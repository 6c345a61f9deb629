"""Tries chat templates on the sample conversations, rendering them as transformers does."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache

from migrator.formats.jsontext import Json
from migrator.templating import samples
from migrator.templating.rendering import Failure, Rendering
from migrator.templating.token_text import any_of

# What transformers passes when the caller gives none.
_DEFAULTS: Json = {"tools": None, "documents": None, "add_generation_prompt": True}
# A private-use character, in which no token can be found.
_PLACEHOLDER = "\ue000"


@dataclass(frozen=True)
class TriedTemplate:
    """By sample: the arguments of `apply_chat_template`, and what the template made of them. Never change it."""

    conversations: dict[str, Json]
    outcomes: dict[str, Rendering | Failure]
    needs_list_content: bool = False

    @property
    def texts(self) -> dict[str, str]:
        """What it prints, for the samples that it accepts."""
        return {name: outcome.text for name, outcome in self.outcomes.items() if isinstance(outcome, Rendering)}

    @property
    def failure(self) -> Failure | None:
        """Why it renders no sample at all, if so."""
        first = next(iter(self.outcomes.values()))
        return first if isinstance(first, Failure) and not self.texts else None

    def printed(self, among: Collection[str] | None = None) -> str:
        """All that it prints for these samples, or for every one, with a null character between them."""
        return "\0".join(text for name, text in self.texts.items() if among is None or name in among)

    def tokens_used(self, tokens: Iterable[str], among: Collection[str] | None = None) -> list[str]:
        """Those of `tokens` that it prints, in order of appearance. Tokens of white space are left out."""
        printed = self.printed(among)
        present = [text for text in tokens if text and text in printed]
        return [text for text in dict.fromkeys(any_of(present).findall(printed)) if not text.isspace()]


def try_template(template: str, roles: Mapping[str, str], place: str, wordless: bool = False) -> TriedTemplate:
    """`wordless` puts a placeholder for all that is said, so that every token printed is the template's own.

    Raises LimitError, which names `place`.
    """
    from migrator.templating.sandbox import PastLimit

    try:
        return _tried(template, tuple(sorted(roles.items())), wordless)
    except PastLimit as limit:
        raise limit.at(place) from None


# The folders of a tree often share a template, and a fix checks its folder again.
@lru_cache(maxsize=32)
def _tried(template: str, roles: tuple[tuple[str, str], ...], wordless: bool) -> TriedTemplate:
    from migrator.templating.sandbox import render_chats

    say = (lambda _: _PLACEHOLDER) if wordless else str
    shared = _DEFAULTS | {f"{role}_token": text for role, text in roles}

    def rendered(conversations: dict[str, Json]) -> dict[str, Rendering | Failure]:
        outcomes = render_chats(template, [shared | arguments for arguments in conversations.values()])
        return dict(zip(conversations, outcomes, strict=True))

    def times_said(outcome: Rendering | Failure) -> int:
        texts = {say(samples.QUESTION), say(samples.REPLY)}
        return sum(map(outcome.text.count, texts)) if isinstance(outcome, Rendering) else 0

    conversations = samples.conversations(say)
    outcomes = rendered(conversations)
    if times_said(outcomes["plain"]) >= min(times_said(outcomes["list content"]), 2):
        return TriedTemplate(conversations, outcomes)
    conversations = {name: samples.with_list_content(arguments) for name, arguments in conversations.items()}
    return TriedTemplate(conversations, rendered(conversations), needs_list_content=True)
