"""What a preset changes in its base."""

from typing import NamedTuple

from msgspec.structs import replace

from migrator.formats import model_configs, names
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import classes

_INPUT_NAMES = "model_input_names"
# What a class decides where the config is silent, and another class would decide otherwise.
_OF_THE_CLASS = (_INPUT_NAMES, "padding_side")


class PresetChanges(NamedTuple):
    """`settings` are the config keys to write. `tokens` is whether any token, role or automatic id may change."""

    settings: Json
    tokens: bool
    any: bool


def changes_of(base: Tokenizer, new: TokenSet) -> PresetChanges:
    old = base.tokens
    settings = _changed_settings(old, new)
    changes_ids = not settings.keys().isdisjoint(("add_bos_token", "add_eos_token", names.CLASS))
    tokens = changes_ids or _identity(new) != _identity(old)
    if not (tokens or settings or set(new.stop) - set(old.stop)):
        return PresetChanges({}, tokens=False, any=False)
    return PresetChanges(settings | _implied_settings(base, new, names.CLASS in settings), tokens, any=True)


def as_matched(base: Tokenizer, tokens: TokenSet) -> TokenSet:
    """Where the base shows one `normalized` and acts on the other, a release that wrote the first would change ids."""
    reading, acting = base.reading, {}
    for token_id in (reading.ids[text] for text in reading.matching_quirks if reading.in_rust and text in reading.ids):
        token = tokens.table.get(token_id)
        if token and token.normalized == reading.table[token_id].normalized:
            acting[token.content] = replace(token, normalized=reading.table_as_matched[token_id].normalized)
    return replace(tokens, tokens={**tokens.tokens, **acting}) if acting else tokens


def _identity(tokens: TokenSet) -> object:
    return tokens.tokens, tokens.table, tokens.roles, tokens.listed


def _changed_settings(old: TokenSet, new: TokenSet) -> Json:
    changed = {
        key: value for key, value in new.settings.items() if key not in old.settings or old.settings[key] != value
    }
    # Only transformers 5 knows the generic class by its new name.
    return changed | {names.CLASS: classes.GENERIC} if changed.get(names.CLASS) == classes.GENERIC_5 else changed


def _implied_settings(base: Tokenizer, tokens: TokenSet, changes_class: bool) -> Json:
    """Keys that neither the base nor the preset states."""
    present = base.reading.settings
    implied = {key: present[key] for key in _OF_THE_CLASS if key in present} if changes_class else {}
    # In 4.x the generic class returns token_type_ids, on which `model.generate(**inputs)` raises.
    if "token_type_ids" in present.get(_INPUT_NAMES, ()) and _rejects_token_types(base, tokens):
        implied[_INPUT_NAMES] = [name for name in present[_INPUT_NAMES] if name != "token_type_ids"]
    return {key: value for key, value in implied.items() if key not in tokens.settings}


def _rejects_token_types(base: Tokenizer, tokens: TokenSet) -> bool:
    """A model that generates does, unless it has a table of them as BERT has."""
    if model_configs.text_settings(base.folder).get("type_vocab_size"):
        return False
    if (generates := model_configs.generates(base.folder)) is not None:
        return generates
    return bool(tokens.stop) or ("chat_template" in tokens.settings and "cls" not in tokens.roles)
