"""Trainers such as axolotl look for eos in a rendered chat to find where each reply ends."""

from collections.abc import Iterator

from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat, eos = chat_of(checked), checked.reading.roles.get("eos")
    if chat.default is None or not eos or eos in chat.plain_markers:
        return
    if end := chat.turn_ends(chat.default).reply_end:
        yield Problem(
            chat.default.file,
            f"turns end with {quoted(end.marker)}, and the chat template never prints the eos token {quoted(eos)}",
            "A trainer that looks for eos does not train the end of turn",
            f"Tell the trainer that {quoted(end.marker)} ends a turn (`eot_tokens` in axolotl, `eos_token` in TRL)",
        )


RULE = Rule("turns end with another token than eos", "advice", find, order=63, concerns=MAY_GENERATE)
