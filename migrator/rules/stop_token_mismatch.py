"""`generate` stops only on the ids in generation_config.json, or in config.json where there is no such file."""

from collections.abc import Iterator
from typing import NamedTuple

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.results import Severity
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE, Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted

_RUNS_ON = "transformers' `generate` runs on past it"
_ADD_IT = f"Add it to `eos_token_id` in {names.GENERATION_CONFIG}"


class _Missing(NamedTuple):
    """A token that should stop generation and does not."""

    what: str
    severity: Severity = "error"
    fixable: bool = True
    harm: str = _RUNS_ON
    advice: str = _ADD_IT


def stop_file(folder: Folder) -> str:
    return names.GENERATION_CONFIG if names.GENERATION_CONFIG in folder else names.MODEL_CONFIG


def _ends_of_turn(checked: CheckedFolder) -> dict[str, _Missing]:
    chat = chat_of(checked)
    missing: dict[str, _Missing] = {}
    for template in chat.templates:
        for end in chat.turn_ends(template).missing(chat.stops):
            what = f"{template.title}'s end of {'a tool call' if end.of_call else 'turn'}"
            if not end.is_safe or end.marker in chat.inner:
                advice = "It is also printed inside a turn, so end the turn with a marker of its own"
                found = _Missing(what, "warning", fixable=False, advice=advice)
            elif end.opens_result:
                found = _Missing(what, "warning", fixable=False, advice=f"{_ADD_IT}, if the model writes it")
            else:
                found = _Missing(what)
            missing.setdefault(end.marker, found)
    return missing


def _eos(checked: CheckedFolder) -> _Missing | None:
    chat, stops = chat_of(checked), model_configs.stop_ids(checked.folder)
    if checked.reading.role_id("eos") in stops:
        return None
    if not stops and names.GENERATION_CONFIG not in checked.folder:
        return None  # the model's class has a default, which may well be right
    if not set(checked.reading.automatic_ids.after).isdisjoint(stops):
        return None  # the model learnt to end with what the encoder appends, such as sep
    if chat.default and chat.turn_ends(chat.default).reply_end:
        harm = "A chat ends on the template's own marker, but `generate` runs on past the end of any other text"
        return _Missing("the eos token", "advice", fixable=False, harm=harm)
    return _Missing("the eos token")


def _may_bring_its_own(folder: Folder) -> bool:
    """A model of several parts may take its stop ids from a part's config, or from its code."""
    config = folder.json(names.MODEL_CONFIG)
    if model_configs.stop_ids(folder) or "CausalLM" in str(config.get("architectures")):
        return False
    return any(isinstance(part, dict) and ("vocab_size" in part or "model_type" in part) for part in config.values())


def _missing(checked: CheckedFolder) -> dict[str, _Missing]:
    folder, reading, chat = checked.folder, checked.reading, chat_of(checked)
    if stop_file(folder) not in folder:
        return {}
    missing = _ends_of_turn(checked)
    eos = reading.roles.get("eos")
    if eos and eos not in chat.inner and (found := _eos(checked)):
        missing.setdefault(eos, found)
    if _may_bring_its_own(folder):
        harm = f"Unless the model's code supplies stop ids, {_RUNS_ON}"
        missing = {text: found._replace(severity="advice", harm=harm) for text, found in missing.items()}
    return {text: found for text, found in missing.items() if text in reading.ids}


def _missing_in_gguf(checked: CheckedFolder) -> dict[str, _Missing]:
    """llama.cpp always stops on eos, so only the template's markers can be missing."""
    advice = "Name it under `stop` in a preset, and run `tokmig generate PRESET --target gguf --onto` this file"
    return {
        text: found._replace(fixable=False, harm="llama.cpp runs on past it", advice=advice)
        for text, found in _ends_of_turn(checked).items()
    }


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat, is_gguf = chat_of(checked), checked.kind is Kind.GGUF
    for text, found in (_missing_in_gguf if is_gguf else _missing)(checked).items():
        file = chat.templates[0].file if is_gguf else stop_file(checked.folder)
        evidence = f"{found.what} {quoted(text)} ({chat.reading.ids[text]}) is not among the stop ids {chat.stop_ids}"
        yield Problem(file, evidence, found.harm, found.advice, found.severity, found.fixable)


def fix(checked: CheckedFolder) -> Folder:
    reading, chat = checked.reading, chat_of(checked)
    stops = model_configs.stop_ids(checked.folder)
    # Stating any ids turns the class's default off, which is most often eos.
    if not stops and reading.roles.get("eos") not in chat.inner:
        stops = model_configs.as_ids(reading.role_id("eos"))
    ids = stops + [reading.ids[text] for text, found in _missing(checked).items() if found.fixable]
    return model_configs.with_generation(checked.folder, {"eos_token_id": model_configs.stop_value(ids)})


RULE = Rule(
    "eos, or the template's end of a turn or tool call, is not among the stop ids",
    "error",
    find,
    fix,
    changes=("stop", "model setting"),
    order=42,
    concerns=MAY_GENERATE | {Kind.GGUF},
)
