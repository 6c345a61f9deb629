"""A marker that is no token reaches the model as a handful of ordinary pieces."""

import re
from collections.abc import Collection, Iterator

from migrator.readers.failures import Cause
from migrator.readers.transformers import classes
from migrator.results import Severity
from migrator.rules.support.checked_chat import Template, chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.templating import samples
from migrator.wording import some_tokens

# Plain tags such as [INST] and <tools> are often meant as text.
_SURELY_SPECIAL = re.compile(r"<[|｜][^\s<>\0]{1,60}[|｜]>|<(?:start|begin|end)_of_\w{1,40}>")
_LOOKS_SPECIAL = re.compile(rf"{_SURELY_SPECIAL.pattern}|<\|\w{{1,40}}>|<\w{{1,40}}\|>")
_SPEAKER = re.compile(r"<\|(system|user|human|prompt(er)?|assistant|model|bot|answer|tool)\|>", re.IGNORECASE)


def _unknown(checked: CheckedFolder, template: Template, among: Collection[str] | None = None) -> list[str]:
    found = dict.fromkeys(_LOOKS_SPECIAL.findall(chat_of(checked).text_between_markers(template, among)))
    return [text for text in found if chat_of(checked).splits(text, text)]


def _names_speakers_in_text(checked: CheckedFolder, template: Template) -> bool:
    """As Zephyr does: no speaker's label is a token, yet each reply ends with one, so the model can stop."""
    chat = chat_of(checked)
    return chat.turn_ends(template).reply_end is not None and not any(map(_SPEAKER.fullmatch, chat.markers))


def _severities(checked: CheckedFolder, template: Template) -> Iterator[tuple[str, Severity]]:
    unknown = _unknown(checked, template)
    if not unknown:
        return
    ordinary = _unknown(checked, template, samples.ORDINARY)
    in_text = _unknown(checked, template, [name for name in template.tried.texts if name not in samples.WITH_MEDIA])
    by_design = any(map(_SPEAKER.fullmatch, ordinary)) and _names_speakers_in_text(checked, template)
    for text in unknown:
        is_echoed = text not in ordinary and text not in template.source
        if is_echoed and (text not in in_text or _SPEAKER.fullmatch(text)):
            continue  # a role that the template knows nothing of, or a numbered placeholder for a processor
        if by_design and (_SPEAKER.fullmatch(text) or text not in ordinary):
            yield text, "advice"
        else:
            yield text, "error" if text in in_text and _SURELY_SPECIAL.fullmatch(text) else "warning"


def _knows_added_tokens(checked: CheckedFolder) -> bool:
    if checked.kind is Kind.GGUF:
        return True
    if (refusal := checked.reading.refusal) and refusal.cause is Cause.FILES_MISSING:
        return False  # the file that the class lacks may well have the token
    return not classes.has_own_code(checked.folder) and (checked.has_decoder or not checked.reading.lacks_vocabulary)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    templates = chat_of(checked).templates
    if not templates or not _knows_added_tokens(checked):
        return
    harm = f"{'llama.cpp' if checked.kind is Kind.GGUF else 'Every loader'} splits that into ordinary pieces"
    reported: set[str] = set()
    for template in templates:
        by_severity: dict[Severity, list[str]] = {}
        for text, severity in _severities(checked, template):
            if text not in reported:
                by_severity.setdefault(severity, []).append(text)
                reported.add(text)
        for severity, texts in by_severity.items():
            evidence = f"{template.title} prints {some_tokens(texts)}, and the tokenizer has no such added token"
            advice = "Correct the template, or add the token before training"
            if severity == "advice":
                advice = "Leave it so for a model that was trained that way: new tokens would be strange to it"
            yield Problem(template.file, evidence, harm, advice, severity)


RULE = Rule(
    "the template prints a marker that looks special but is no token", "error", find, order=40, concerns=set(Kind)
)
