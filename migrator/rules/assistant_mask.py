"""`return_assistant_tokens_mask` marks what lies in `{% generation %}` blocks, and trainers take labels from it."""

from collections.abc import Iterator

from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.templating.rendering import Rendering
from migrator.templating.samples import REPLY
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    if chat.default is None:
        return
    plain, ends = chat.default.tried.outcomes["plain"], chat.turn_ends(chat.default)
    if not (isinstance(plain, Rendering) and REPLY in plain.text):
        return
    file, masked = chat.default.file, "".join(plain.text[start:end] for start, end in plain.assistant_spans)
    if not masked:
        evidence = "the chat template has no `{% generation %}` block around a reply, so the assistant mask is empty"
        advice = "Before such training, wrap each reply and its end of turn in such a block"
        yield Problem(file, evidence, "Assistant-only loss trains on nothing", advice)
    elif REPLY not in masked:
        evidence = "the assistant mask does not cover the reply"
        advice = "Put the `{% generation %}` block around it, outside any macro or `set` block"
        yield Problem(file, evidence, "Assistant-only loss trains on the wrong tokens", advice, "warning")
    elif ends.reply_end and not any(marker in masked.rpartition(REPLY)[2] for marker in ends.reply_closers):
        evidence = f"the assistant mask leaves out the end of turn {quoted(ends.reply_end.marker)}"
        advice = "Move it into the `{% generation %}` block"
        yield Problem(file, evidence, "Assistant-only loss never teaches the model to stop", advice)


RULE = Rule(
    "the assistant mask is empty, or misses the reply or its end", "advice", find, order=62, concerns=MAY_GENERATE
)
