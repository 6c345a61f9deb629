"""A preset's `config` and `chat_template`."""

import os
from collections.abc import Mapping
from typing import Any

from migrator import resources
from migrator.errors import PresetError, suggest
from migrator.formats import names
from migrator.formats.chat_templates import by_name, check_count, inline_template, template_text
from migrator.formats.failed_downloads import refuse_empty
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.preset.layers import Layer
from migrator.preset.schema import TEMPLATE_NAME, is_inline_template
from migrator.wording import quoted

_LISTS = {names.LIST: "tokens", names.EXTRA: "roles", names.OWN_ROLES: "roles"}
TEMPLATE_ENDINGS = (".jinja", ".j2", ".jinja2")
# Loaders take these as they come, so that "false" in quotes would be true.
_NEVER_TEXT = (
    "model_max_length",
    "add_bos_token",
    "add_eos_token",
    "add_prefix_space",
    "clean_up_tokenization_spaces",
    "do_lower_case",
    "legacy",
    "split_special_tokens",
)


def with_layer(inherited: Json, layer: Layer, base: Mapping[str, Any]) -> Json:
    """The settings that the preset states once this layer is added. `base` holds the base's."""
    settings = dict(inherited)
    for key, value in layer.preset.config.items():
        _check(key, value, layer)
        if key == "model_max_length" and isinstance(value, float) and value.is_integer():
            value = int(value)  # YAML reads 1e5 as a float, on which `truncation=True` raises
        settings[key] = _merged(settings.get(key), value)
    if isinstance(template := layer.preset.chat_template, str):
        settings["chat_template"] = _chat_template(template, layer)
    elif template:
        # A new default is a new format, which the base's other templates would not match.
        earlier = settings.get("chat_template", None if "default" in template else base.get("chat_template"))
        settings["chat_template"] = inline_template(_named_templates(template, layer, by_name(earlier)))
    return settings


def _named_templates(named: dict[str, str], layer: Layer, earlier: dict[str, str]) -> dict[str, str]:
    check_count(len(earlier | named), layer.place("chat_template"))
    for name in named:
        if not TEMPLATE_NAME.fullmatch(name):
            cause = f"{quoted(name)} cannot name a template, since transformers saves each as a file of that name"
            raise PresetError(cause, layer.place("chat_template", name), "Use letters, digits and `_`")
    templates = earlier | {name: _chat_template(value, layer, name) for name, value in named.items()}
    if "default" not in templates:
        cause = "no template is named `default`, so `apply_chat_template` would raise"
        raise PresetError(cause, layer.place("chat_template"), "Add one under `default`")
    return templates


def _check(key: str, value: Any, layer: Layer) -> None:
    home = None
    if key == names.DECODER:
        home = "tokens"
    elif key in _LISTS and value not in ({}, []):
        home = _LISTS[key]
    elif key in names.ROLE_KEYS and value is not None:
        home = "roles"
    if home:
        raise PresetError(f"`{key}` is written from `{home}`", layer.place("config", key), f"Put it under `{home}`")
    if key in ("padding_side", "truncation_side") and value not in ("left", "right"):
        raise PresetError(f"`{key}` must be `left` or `right`", layer.place("config", key))
    if key in _NEVER_TEXT and isinstance(value, str):
        wanted = "digits alone" if key == "model_max_length" else "true or false"
        raise PresetError(f"`{key}` cannot be text", layer.place("config", key), f"Write {wanted}, without quotes")


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _chat_template(value: str, layer: Layer, name: str = "") -> str:
    if is_inline_template(value):
        return value
    built_in = resources.chat_templates()
    path = str(built_in[value]) if value in built_in else layer.beside(value)
    if not (path.endswith(TEMPLATE_ENDINGS) and os.path.isfile(path)):
        cause = f"{quoted(value)} is no built-in template, .jinja file or Jinja text"
        raise PresetError(cause, layer.place("chat_template", name), suggest(value, built_in))
    file = File.at(path, names.TEMPLATE)
    refuse_empty(file)
    return template_text(file)
