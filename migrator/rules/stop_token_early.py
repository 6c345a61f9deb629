"""Some templates close the reasoning with one marker and the whole turn with another. Only the second may stop."""

from collections.abc import Iterator

from migrator.formats import model_configs
from migrator.formats.folder import Folder
from migrator.rules.stop_token_mismatch import stop_file
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def _premature(checked: CheckedFolder) -> dict[str, str]:
    """Each stop token that comes before the answer, with the marker that really ends the turn."""
    chat = chat_of(checked)
    found: dict[str, str] = {}
    for template in chat.templates:
        ends = chat.turn_ends(template)
        if ends.reply_end and ends.reply_end.marker in checked.reading.ids:
            found |= dict.fromkeys(ends.premature(chat.stops), ends.reply_end.marker)
    return found


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for text, end in _premature(checked).items():
        yield Problem(
            stop_file(checked.folder),
            f"{quoted(text)} is a stop id, and the chat template prints it between the reasoning and the answer",
            "transformers' `generate` stops before the model has answered",
            f"Take it out of `eos_token_id`, and stop on {quoted(end)}",
        )


def fix(checked: CheckedFolder) -> Folder:
    ids = checked.reading.ids
    instead = {ids[text]: ids[end] for text, end in _premature(checked).items()}
    stops = [instead.get(token_id, token_id) for token_id in model_configs.stop_ids(checked.folder)]
    return model_configs.with_generation(checked.folder, {"eos_token_id": model_configs.stop_value(stops)})


RULE = Rule(
    "a stop id is printed between the reasoning and the answer",
    "error",
    find,
    fix,
    asks=True,
    changes=("stop", "model setting"),
    order=41,
    concerns=MAY_GENERATE,
)
