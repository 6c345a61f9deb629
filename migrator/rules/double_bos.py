"""`apply_chat_template` adds no bos of its own, but code that renders first and encodes afterwards does."""

from collections.abc import Iterator

from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.templating import samples
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    template, bos = chat_of(checked).default, checked.reading.roles.get("bos")
    if template and bos and template.tried.printed(samples.ORDINARY).startswith(bos):
        readings = checked.readings.working.values() or [checked.reading]
        if any(reading.ids.get(bos) in reading.automatic_ids.before for reading in readings):
            evidence = f"the chat template starts with {quoted(bos)}, and encoding adds one too"
            harm = "A prompt that is rendered and then encoded starts with two"
            yield Problem(template.file, evidence, harm, "Encode rendered prompts with `add_special_tokens=False`")


RULE = Rule("the rendered template starts with bos and the encoder adds one too", "warning", find, order=52)
