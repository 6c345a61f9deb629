"""A preset's `config` and `chat_template`."""

import os
from typing import Any

from migrator import resources
from migrator.errors import PresetError, suggest
from migrator.formats import names
from migrator.formats.chat_templates import template_text
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.preset.layers import Layer
from migrator.preset.schema import is_inline_template
from migrator.wording import quoted

_LISTS = {names.LIST: "tokens", names.EXTRA: "roles", names.OWN_ROLES: "roles"}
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


def settings_of(layers: list[Layer]) -> Json:
    settings: Json = {}
    for layer in layers:
        for key, value in layer.preset.config.items():
            _check(key, value, layer)
            settings[key] = _merged(settings.get(key), value)
        if layer.preset.chat_template is not None:
            settings["chat_template"] = _chat_template(layer.preset.chat_template, layer)
    return settings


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
        raise PresetError(f"`{key}` cannot be text", layer.place("config", key), "Write it without quotes")


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _chat_template(value: str, layer: Layer) -> str:
    if is_inline_template(value):
        return value
    built_in = resources.chat_templates()
    path = str(built_in[value]) if value in built_in else layer.beside(value)
    if not (path.endswith((".jinja", ".j2", ".jinja2")) and os.path.isfile(path)):
        cause = f"{quoted(value)} is no built-in template, .jinja file or Jinja text"
        raise PresetError(cause, layer.place("chat_template"), suggest(value, built_in))
    return template_text(File.at(path, names.TEMPLATE))
