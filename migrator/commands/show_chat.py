"""`tokmig show --chat`."""

import os
import re
from collections.abc import Mapping

from msgspec import Struct

from migrator import resources
from migrator.errors import TokmigError
from migrator.formats.chat_templates import by_name, copies
from migrator.formats.jsontext import Json
from migrator.locations.locate import PathLike, locate_one
from migrator.model import TokenSet
from migrator.preset.source import open_source, preset_path
from migrator.readers.llama_cpp.tokenizer import tokenizer_of
from migrator.templating.chat import try_template
from migrator.templating.rendering import Failure, Rendering
from migrator.templating.token_text import any_of
from migrator.wording import some


class Piece(Struct, omit_defaults=True):
    """One added token, or the ordinary text between two. A token of a preset without a base may have no id."""

    text: str
    is_token: bool = False
    id: int | None = None


class ChatSample(Struct):
    """`arguments` are those of `apply_chat_template`. There is either a `text`, or the template's `error`."""

    name: str
    arguments: Json
    text: str | None = None
    pieces: list[Piece] = []
    # The (start, end) in `text` of each part that the assistant mask covers.
    assistant_spans: list[tuple[int, int]] = []
    error: str | None = None


class ChatOverview(Struct):
    """The samples, by the name of each template."""

    path: str
    templates: dict[str, list[ChatSample]]
    notes: list[str]


def show_chat(path: PathLike) -> ChatOverview:
    """The sample conversations as the chat templates of a tokenizer or a preset render them."""
    path = os.fspath(path)
    tokens, templates = _tokens_and_templates(path)
    if not templates:
        hint = f"A preset can give it one of its own, or the built-in {some(resources.chat_templates())}"
        raise TokmigError("there is no chat template", path, hint)
    overview = ChatOverview(path, {}, [])
    for name, template in templates.items():
        tried = try_template(template, tokens.roles, path)
        finder = any_of(tried.tokens_used(tokens.tokens))
        overview.templates[name] = [
            _sample(sample, tried.conversations[sample], outcome, finder, tokens.ids)
            for sample, outcome in tried.outcomes.items()
        ]
        if tried.needs_list_content:
            overview.notes.append(f"the {name} template reads content only as a list of parts, so it was given that")
    return overview


def _tokens_and_templates(path: str) -> tuple[TokenSet, dict[str, str]]:
    if preset_path(path):
        source = open_source(path)
        tokens, folder = source.tokens, source.base.folder if source.base else None
        if folder is None or "chat_template" in tokens.settings:
            return tokens, by_name(tokens.settings.get("chat_template"))
    else:
        tokenizer = tokenizer_of(locate_one(path).open_any())
        tokens, folder = tokenizer.tokens, tokenizer.folder
    return tokens, next(iter(copies(folder).values()), {})


def _sample(
    name: str, arguments: Json, outcome: Rendering | Failure, finder: re.Pattern[str], ids: Mapping[str, int]
) -> ChatSample:
    if isinstance(outcome, Failure):
        return ChatSample(name, arguments, error=str(outcome))
    # Splitting on a group puts what it matched at the odd places.
    parts = re.split(f"({finder.pattern})", outcome.text)
    pieces = [
        Piece(part, True, ids.get(part)) if index % 2 else Piece(part) for index, part in enumerate(parts) if part
    ]
    return ChatSample(name, arguments, outcome.text, pieces, outcome.assistant_spans)
