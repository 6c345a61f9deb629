"""A strip flag eats the white space beside a token, and a normalized one matches only as the normalizer spells it."""

import re
from collections.abc import Iterator

from migrator.model import Token
from migrator.readers.pipeline import Pipeline
from migrator.rules.checked_chat import chat_of
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted, some_tokens

# For each flag: the text beside a marker that brings out its effect, and that effect.
_EFFECTS = {
    "rstrip": (r"MARKER\s", "loses the white space after the marker"),
    "lstrip": (r"\sMARKER", "loses the white space before the marker"),
    "single_word": (r"\wMARKER|MARKER\w", "is split into pieces"),
    "normalized": (r"[^ \0]MARKER", "is split into pieces"),
}


def _respells(pipeline: Pipeline) -> bool:
    lowers = any(step.get("lowercase") for step in pipeline.steps("normalizer"))
    return lowers or pipeline.has_step("normalizer", "Prepend", "Lowercase")


def _affected_text(checked: CheckedFolder, token: Token, flag: str, printed: str) -> str | None:
    match = re.search(_EFFECTS[flag][0].replace("MARKER", re.escape(token.content)), printed)
    if match is None or flag != "normalized":
        return match[0] if match else None
    reading = checked.reading
    # With no pipeline to go by, a SentencePiece model is converted, and gets a space prepended.
    respells = _respells(reading.pipeline) if reading.pipeline else reading.settings.get("legacy", True)
    if not (respells and reading.in_rust):
        return None
    return None if chat_of(checked).keeps_whole(token.content, within=match[0]) else match[0]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    if not chat.markers:
        return
    printed = "\0".join(template.tried.printed() for template in chat.templates)
    tokens = {token.content: token for token in checked.reading.table.values()}
    for flag, (_, effect) in _EFFECTS.items():
        flagged = [tokens[text] for text in chat.markers if flag in tokens[text].flags]
        affected = {token.content: text for token in flagged if (text := _affected_text(checked, token, flag, printed))}
        if affected:
            evidence = f"`{flag}` is set on the chat template's {some_tokens(affected)}"
            harm = f"{quoted(next(iter(affected.values())))} {effect}"
            yield Problem(
                chat.templates[0].file, evidence, harm, "Clear the flag, unless the model was trained that way"
            )


RULE = Rule("`normalized` or a strip flag on a template marker changes how it splits", "warning", find, order=54)
