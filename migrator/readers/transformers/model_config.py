"""Why a loader may refuse a folder for its `config.json`, which AutoTokenizer reads before any tokenizer file."""

from collections.abc import Iterator
from typing import Any

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import Loader

# How the measured table spells each JSON type, and how a message does.
_TYPES: dict[type, tuple[str, str]] = {
    int: ("i", "a whole number"),
    float: ("f", "a number with a decimal point"),
    bool: ("b", "true or false"),
    str: ("s", "text"),
    list: ("l", "a list"),
    dict: ("d", "an object"),
    type(None): ("n", "null"),
}
_STRETCHED_ROPE = ("llama3", "yarn", "longrope")


def config_failure(folder: Folder, loader: Loader) -> LoadFailure | None:
    if not (loader.validates_model_config and (config := folder.json(names.MODEL_CONFIG))):
        return None
    demands = classes.measured("config_types", str(config.get("model_type")), loader)
    text = _unknown_type_fault(config) if demands is None else next(_mistyped(config, demands), None)
    return LoadFailure(Cause.MODEL_CONFIG, text, names.MODEL_CONFIG) if text else None


def _mistyped(config: Json, demands: Json, prefix: str = "") -> Iterator[str]:
    for letters, keys in demands.get("types", {}).items():
        for key in keys.split():
            if key in config and _TYPES[type(config[key])][0] not in letters:
                wanted = " or ".join(words for letter, words in _TYPES.values() if letter in letters)
                yield f"`{prefix}{key}` in {names.MODEL_CONFIG} must be {wanted}"
    for key, choices in demands.get("choices", {}).items():
        if key in config and config[key] not in choices:
            yield f"`{prefix}{key}` in {names.MODEL_CONFIG} must be {' or '.join(map(str, choices))}"
    for key, inner in demands.get("parts", {}).items():
        if isinstance(config.get(key), dict):
            yield from _mistyped(config[key], inner, f"{prefix}{key}.")


def _unknown_type_fault(config: Json) -> str | None:
    """For a model type that it does not know, the loader looks at the rope settings before it has read the rest."""
    scaling: Any = config.get("rope_scaling")
    if (
        isinstance(scaling, dict)
        and config.get("rope_theta")
        and scaling.get("rope_type", scaling.get("type")) in _STRETCHED_ROPE
    ):
        return f"it raises on `rope_scaling` in the {names.MODEL_CONFIG} of a model type that it does not know"
    return None
