"""A strip flag eats the white space beside a token, and a normalized one matches only as the normalizer spells it."""

import re
from collections.abc import Iterator

from migrator.readers.pipeline import Pipeline
from migrator.rules.checked_chat import chat_of
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted


def _respells(pipeline: Pipeline) -> bool:
    lowers = any(step.get("lowercase") for step in pipeline.steps("normalizer"))
    return lowers or pipeline.has_step("normalizer", "Prepend", "Lowercase")


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    if chat.template is None:
        return
    reading, printed = checked.reading, "\0".join(chat.rendered)
    # With no pipeline to go by, a SentencePiece model is converted, and gets a space prepended.
    respells = _respells(reading.pipeline) if reading.pipeline else reading.settings.get("legacy", True)
    tokens = {token.content: token for token in reading.table.values()}
    for text in chat.markers:
        token, marker = tokens[text], re.escape(text)
        effects = (
            (token.rstrip, rf"{marker}\s", "rstrip", "loses the white space after the marker"),
            (token.lstrip, rf"\s{marker}", "lstrip", "loses the white space before the marker"),
            (token.single_word, rf"\w{marker}|{marker}\w", "single_word", "is split into pieces"),
            (
                token.normalized and respells and reading.cls.rust,
                rf"[^ \0]{marker}",
                "normalized",
                "may be split into pieces",
            ),
        )
        for is_set, context, flag, effect in effects:
            if is_set and (match := re.search(context, printed)):
                evidence = f"the template's marker {quoted(text)} has `{flag}`"
                advice = "Clear the flag, unless the model was trained that way"
                yield Problem(chat.template[0], evidence, f"{quoted(match[0])} {effect}", advice)
                break


RULE = Rule("`normalized` or a strip flag on a template marker changes how it splits", "warning", find, order=54)
