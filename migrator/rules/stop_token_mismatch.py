"""`generate` stops only on the ids in generation_config.json, or in config.json where there is no such file."""

import re
from collections.abc import Iterator

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.rules.checked_chat import REPLY, chat_of
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.templating.token_text import any_of
from migrator.wording import quoted

_GENERATES = re.compile("CausalLM|LMHead|Generation|Seq2Seq|EncoderDecoder|MTModel")


def _end_of_turn(checked: CheckedFolder) -> str | None:
    _, found, rest = chat_of(checked).rendered[0].rpartition(REPLY) if chat_of(checked).rendered else ("", "", "")
    match = any_of(chat_of(checked).markers).match(rest.lstrip()) if found else None
    return match[0] if match else None


def _missing(checked: CheckedFolder) -> dict[str, str]:
    """The tokens that should stop generation and do not, each with what it is."""
    folder, reading = checked.folder, checked.reading
    has_file = names.GENERATION_CONFIG in folder
    architectures = folder.json(names.MODEL_CONFIG).get("architectures")
    if not (has_file or names.MODEL_CONFIG in folder):
        return {}
    if architectures and not (has_file or chat_of(checked).template or _GENERATES.search(str(architectures))):
        return {}
    stops, eos = model_configs.stop_ids(folder), reading.roles.get("eos")
    wanted = {_end_of_turn(checked): "the chat template's end of turn", eos: "the eos token"}
    if not stops and not has_file:
        del wanted[eos]  # the model's class has a default, which may well be right
    return {text: what for text, what in wanted.items() if text in reading.ids and reading.ids[text] not in stops}


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = names.GENERATION_CONFIG if names.GENERATION_CONFIG in checked.folder else names.MODEL_CONFIG
    missing = _missing(checked)
    for text, what in missing.items():
        stops = model_configs.stop_ids(checked.folder)
        evidence = f"{what} {quoted(text)} ({checked.reading.ids[text]}) is not among the stop ids {stops}"
        # Chat still ends where the template's own marker stops it.
        chat_ends = _end_of_turn(checked) not in (None, *missing)
        # A model of several parts may bring stop ids of its own, in its code.
        is_open = not stops and "CausalLM" not in str(
            checked.folder.json(names.MODEL_CONFIG).get("architectures", "CausalLM")
        )
        harm = "transformers' `generate` runs on past it"
        yield Problem(
            file,
            evidence,
            harm,
            f"Add it to `eos_token_id` in {names.GENERATION_CONFIG}",
            "warning" if chat_ends or is_open else None,
        )


def fix(checked: CheckedFolder) -> Folder:
    reading = checked.reading
    stops = model_configs.stop_ids(checked.folder) or model_configs.as_ids(reading.role_id("eos"))
    ids = stops + [reading.ids[text] for text in _missing(checked)]
    return model_configs.with_generation(checked.folder, {"eos_token_id": model_configs.stop_value(ids)})


RULE = Rule(
    "eos or the template's end of turn is not among the stop ids",
    "error",
    find,
    fix,
    changes=("stop", "model setting"),
    order=42,
)
