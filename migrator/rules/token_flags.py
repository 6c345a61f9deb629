"""A strip flag eats the white space beside a token, and a normalized one matches only as the normalizer spells it."""

import re
from collections.abc import Iterator

from migrator.model import Token
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted, some_tokens

# For each flag: the text beside a marker that brings out its effect, and that effect.
_EFFECTS = {
    "rstrip": (r"MARKER\s", "loses the white space after the marker"),
    "lstrip": (r"\sMARKER", "loses the white space before the marker"),
    "single_word": (r"\wMARKER|MARKER\w", "is split into pieces"),
    "normalized": (r"[^\0]MARKER", "is split into pieces"),
}


def _is_missed(checked: CheckedFolder, marker: str) -> bool:
    """Most normalizers leave a marker alone, so this is tried."""
    chat, pipeline = chat_of(checked), checked.reading.pipeline
    if pipeline is None or not pipeline.steps("normalizer"):
        return False
    texts = {text for template in chat.templates for text in template.tried.texts.values() if marker in text}
    return any(chat.splits(marker, text) for text in texts)


def _affected_text(checked: CheckedFolder, token: Token, flag: str, printed: str) -> str | None:
    match = re.search(_EFFECTS[flag][0].replace("MARKER", re.escape(token.content)), printed)
    return match[0] if match and (flag != "normalized" or _is_missed(checked, token.content)) else None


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
