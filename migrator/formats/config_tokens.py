"""The tokens that a config names or pins, and edits to them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from migrator.formats import spelling
from migrator.formats.jsontext import Json
from migrator.formats.names import DECODER, EXTRA, LIST, OWN_ROLES
from migrator.model import Token


def spelt_tokens(config: Json) -> Iterator[Any]:
    """Every token that the config names outside its decoder, as it is spelt."""
    for key, value in config.items():
        if key in (LIST, EXTRA, OWN_ROLES) and isinstance(value, dict | list):
            yield from value.values() if isinstance(value, dict) else value
        elif key.endswith("_token") and spelling.text_of(value) is not None:
            yield value


def named_texts(config: Json) -> list[str]:
    return [spelling.text_of(token) or "" for token in spelt_tokens(config)]


def respelt(config: Json, spell: Callable[[Any], Any]) -> Json:
    """The config with `spell` applied to each of `spelt_tokens`."""
    changed = dict(config)
    for key, value in config.items():
        if key in (LIST, EXTRA, OWN_ROLES) and isinstance(value, dict):
            changed[key] = {role: spell(token) for role, token in value.items()}
        elif key in (LIST, EXTRA) and isinstance(value, list):
            changed[key] = list(map(spell, value))
        elif key.endswith("_token") and spelling.text_of(value) is not None:
            changed[key] = spell(value)
    return changed


def with_strings(config: Json, texts: Collection[str]) -> Json:
    changed = respelt(config, lambda t: t["content"] if isinstance(t, dict) and t["content"] in texts else t)
    if changed.get(LIST) != config.get(LIST) and all(isinstance(item, str) for item in changed[LIST]):
        changed[LIST] = list(dict.fromkeys(changed[LIST]))
    return changed


def with_pins(config: Json, pins: Mapping[int, Token]) -> Json:
    if not pins:
        return config
    entries = config[DECODER] | spelling.as_decoder(pins)
    return config | {DECODER: {key: entries[key] for key in sorted(entries, key=int)}}


def without_pins(config: Json, texts: Collection[str]) -> Json:
    return config | {DECODER: {key: entry for key, entry in config[DECODER].items() if entry["content"] not in texts}}


def pinned_texts(config: Json) -> set[str]:
    return {entry["content"] for entry in config.get(DECODER, {}).values()}
