"""The pipeline and post-processor that a class builds for itself, as measured in the real versions."""

from collections.abc import Callable
from functools import lru_cache
from string import ascii_letters
from typing import NamedTuple

from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline, flat_steps
from migrator.readers.transformers import classes
from migrator.readers.transformers.families.family import Call
from migrator.readers.transformers.versions import Loader

# A blueprint names the unk role's token, or its id, by this mark. Its post-processor names any role's in this way.
UNKNOWN = "{unk}"


class Blueprint(NamedTuple):
    """A Python class has no `pipeline`. `replaces_post_processor`: it holds even against tokenizer.json's."""

    pipeline: Pipeline | None
    # Its number among the measured stages.
    post_processor: int
    replaces_post_processor: bool


def blueprint_for(call: Call, character_map: Callable[[], str] = str) -> Blueprint | None:
    """None for a class that has no code of its own for it, or that could not be measured."""
    table = classes.measured("blueprints", call.cls.key, call.loader)
    if table is None:
        return None
    # The choices run through every setting of the switches, each absent, null, false and true in turn.
    index = 0
    for key in table["switches"]:
        index = 4 * index + (
            0 if key not in call.values else 1 if call.values[key] is None else 2 + bool(call.values[key])
        )
    found_map = character_map() if table["takes_character_map"] else ""
    choice = table["choices"][2 * index + bool(found_map) if table["takes_character_map"] else index]
    if choice == "-":
        key = next((key for key in table["switches"] if key in call.values and call.values[key] is None), None)
        if key is None:
            return None
        raise LoadFailure(Cause.NULL_SETTING, f"`{key}` is null", key=key)
    *stages, post_processor = table["recipes"][ascii_letters.index(choice)]
    return Blueprint(
        _pipeline(tuple(stages), call.loader, found_map),
        post_processor,
        table.get("replaces_post_processor", False),
    )


@lru_cache(64)
def _pipeline(stages: tuple[int, ...], loader: Loader, character_map: str) -> Pipeline | None:
    normalizer, pre_tokenizer, decoder, model = (classes.measured("stages", str(stage), loader) for stage in stages)
    if character_map:
        filled = {"precompiled_charsmap": character_map}
        steps = [step | filled if step["type"] == "Precompiled" else step for step in flat_steps(normalizer)]
        normalizer = {"type": "Sequence", "normalizers": steps} if steps else None
    return Pipeline(normalizer, pre_tokenizer, decoder, model) if model else None
