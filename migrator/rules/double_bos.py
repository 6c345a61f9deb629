"""`apply_chat_template` adds no bos of its own, but code that renders first and encodes afterwards does."""

from collections.abc import Iterator

from migrator.rules.checked_chat import chat_of
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    bos = checked.reading.roles.get("bos")
    if chat.template and bos and chat.rendered and chat.rendered[0].startswith(bos):
        readings = checked.readings.working.values() or [checked.reading]
        if any(reading.ids.get(bos) in reading.automatic_ids.before for reading in readings):
            evidence = f"the chat template starts with {quoted(bos)}, and encoding adds one too"
            harm = "A prompt that is rendered and then encoded starts with two"
            yield Problem(chat.template[0], evidence, harm, "Encode rendered prompts with `add_special_tokens=False`")


RULE = Rule("the rendered template starts with bos and the encoder adds one too", "warning", find, order=52)
