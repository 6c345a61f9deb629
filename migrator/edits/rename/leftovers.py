"""Refuses a rename after which something would still use the old name."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from migrator.compare.own_code import with_own_files
from migrator.edits.rename.renamed_files import Pairs, is_distinctive, is_pattern_key
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.chat_templates import copies
from migrator.formats.file_kinds import Kind, kind_of
from migrator.formats.folder import Folder
from migrator.readers.transformers import classes
from migrator.templating import token_text
from migrator.wording import quoted

# What a conversation brings, and a template may set between the halves of a marker.
_ROLES_AND_PARTS = """system developer user assistant tool tools function ipython observation model human document
    documents image video audio text"""
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sd]|\{\w*\}")
_NEW_TEMPLATE = "Rename it in a preset that also gives a new `chat_template`"


def refuse_leftovers(folder: Folder, pairs: Pairs, tokens: list[str], in_templates: bool) -> None:
    """`folder` is the renamed one, and `tokens` are its added tokens."""
    _refuse_unread_tokenizer_files(folder)
    news = set(pairs.values())
    olds = [old for old in pairs if is_distinctive(old) and old not in news]
    other_texts, patterns = list(_other_texts(folder)), list(_patterns(folder))
    for old in olds:
        for name, text in other_texts:
            if token_text.holds(text, old, tokens):
                hint = "Change it there by hand first, or add a new token instead"
                _refuse(f"{quoted(old)} is spelt out here, where tokmig cannot rename it", folder, name, hint)
        for name, pattern in patterns:
            if _can_build(old, token_text.pattern_literals(pattern)):
                hint = "Spell the token out in that pattern first"
                _refuse(f"the pattern {quoted(pattern)} builds {quoted(old)} from parts", folder, name, hint)
    for name, templates in copies(folder).items() if in_templates else ():
        literals = [text for template in templates.values() for text in _literals(template)]
        for old in olds:
            if any(token_text.holds(text, old, tokens) for text in literals) or _can_build(old, literals):
                cause = f"the chat template can build {quoted(old)} from parts, so it would break"
                _refuse(cause, folder, name, _NEW_TEMPLATE)


def _refuse(cause: str, folder: Folder, name: str, hint: str) -> NoReturn:
    raise TokmigError(cause, folder.place_of(name), hint)


def _refuse_unread_tokenizer_files(folder: Folder) -> None:
    versions = folder.config.get("fast_tokenizer_files")
    for name in versions if isinstance(versions, list) else ():
        if isinstance(name, str) and name in folder.others:
            cause = "`fast_tokenizer_files` names this file, and tokmig cannot rename tokens in it"
            _refuse(cause, folder, name, f"Keep one {names.TOKENIZER}, and remove that key")


def _other_texts(folder: Folder) -> Iterator[tuple[str, str]]:
    """Own code that is run, and the files that are in no format that the rename edits."""
    for name, file in with_own_files(folder).files.items():
        if name.endswith(".py"):
            yield from [(name, file.text)] if classes.has_own_code(folder) else []
        elif kind_of(file) is Kind.OTHER and not (name in folder and name.endswith((".json", ".jinja"))):
            yield name, file.data.decode(errors="replace")


def _patterns(folder: Folder) -> Iterator[tuple[str, str]]:
    def within(value: Any, key: str) -> Iterator[str]:
        if isinstance(value, Mapping):
            for name, item in value.items():
                yield from within(item, name)
        elif isinstance(value, list):
            for item in value:
                yield from within(item, key)
        elif isinstance(value, str) and is_pattern_key(key):
            yield value

    for name in folder.files:
        if name.endswith("config.json"):
            yield from ((name, pattern) for pattern in within(folder.json(name), ""))


def _literals(template: str) -> Iterator[str]:
    """The template's own text and strings, in whichever branch they are. A format string counts as its parts."""
    import jinja2

    try:
        pieces = list(jinja2.Environment().lexer.tokenize(template))
    except jinja2.TemplateSyntaxError:
        return  # it prints nothing, before or after
    for piece in pieces:
        if piece.type == "string":
            yield from _PLACEHOLDER.split(piece.value)
        elif piece.type == "data":
            yield from {piece.value, piece.value.strip()}


def _can_build(token: str, literals: list[str]) -> bool:
    """Whether the end of one literal, any whole ones, roles or numbers, and the start of another can spell it."""
    middles = {text.lower() for text in (*literals, *_ROLES_AND_PARTS.split())}
    reached = [cut for cut in range(1, len(token)) if any(text.endswith(token[:cut]) for text in literals)]
    for start in reached:  # which grows
        if any(text.startswith(token[start:]) for text in literals):
            return True
        for end in range(start + 1, len(token)):
            if end not in reached and (token[start:end].lower() in middles or token[start:end].isdecimal()):
                reached.append(end)
    return False
