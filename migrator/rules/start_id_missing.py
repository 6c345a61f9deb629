"""Once there is a generation_config.json, `generate` takes the decoder's first id from there alone."""

from collections.abc import Iterator

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule

_KEY = "decoder_start_token_id"


def _stated_by_model(checked: CheckedFolder) -> list[int]:
    settings = model_configs.text_settings(checked.folder)
    is_usual = settings.get("is_encoder_decoder") and not model_facts.has_own_model_code(checked.folder)
    return model_configs.as_ids(settings.get(_KEY)) if is_usual else []


def find(checked: CheckedFolder) -> Iterator[Problem]:
    stated, generation = _stated_by_model(checked), model_configs.generation_settings(checked.folder)
    if stated and generation.get(_KEY) is None and generation.get("bos_token_id") != stated[0]:
        evidence = f"`{_KEY}` is unset here, though {names.MODEL_CONFIG} says {stated[0]}"
        harm = "`generate` raises" if generation.get("bos_token_id") is None else "`generate` starts from bos instead"
        yield Problem(names.GENERATION_CONFIG, evidence, harm, "Copy it here")


def fix(checked: CheckedFolder) -> Folder:
    return model_configs.with_generation(checked.folder, {_KEY: _stated_by_model(checked)[0]})


RULE = Rule(
    "generation_config.json lacks the decoder's first id, which config.json states",
    "warning",
    find,
    fix,
    changes=["model setting"],
    order=63,
    concerns=[Kind.GENERATOR],
)
