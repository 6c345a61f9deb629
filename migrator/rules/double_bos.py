"""`apply_chat_template` adds no bos of its own, but code that renders first and encodes afterwards does."""

from collections.abc import Iterator

from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject
from migrator.wording import quoted


def find(subject: Subject) -> Iterator[Problem]:
    bos = subject.reading.roles.get("bos")
    if subject.template and bos and subject.rendered and subject.rendered[0].startswith(bos):
        readings = subject.readings.working.values() or [subject.reading]
        if any(reading.ids.get(bos) in reading.frame.before for reading in readings):
            evidence = f"the chat template starts with {quoted(bos)}, and encoding adds one too"
            harm = "A prompt that is rendered and then encoded starts with two"
            yield Problem(
                subject.template[0], evidence, harm, "Encode rendered prompts with `add_special_tokens=False`"
            )


RULE = Rule("the rendered template starts with bos and the encoder adds one too", "warning", find)
