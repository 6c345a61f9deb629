"""Folds the legacy files into the config, which is where a migration starts."""

from collections.abc import Iterator
from typing import Any

from migrator.formats import names, spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import DECODER, EXTRA, LIST, ROLE_KEYS
from migrator.model import Token
from migrator.readers.transformers import arguments
from migrator.readers.transformers.loader_reading import LoaderReading

# The loaders take these from the config alone, so copying them out of the map would give them force.
_IDLE_IN_MAP = (names.CLASS, DECODER, "auto_map", "init_inputs")


def merged_configs(folder: Folder, reading: LoaderReading, stated: list[tuple[int, Token]] | None) -> Iterator[Json]:
    """The config with the legacy files laid over it as this loader does. Pins only ids that a file states."""
    given = arguments.gather(folder, reading.loader, stated)
    legacy_map = arguments.declarations(folder, names.MAP)
    config = folder.config | {key: _typed(key, value) for key, value in legacy_map.items() if key not in _IDLE_IN_MAP}
    config[DECODER] = spelling.as_decoder(given.table)
    for key in ROLE_KEYS:
        text = spelling.text_of(given.values.get(key))
        if text is not None and text != spelling.text_of(config.get(key)):
            config[key] = text
    for key in (LIST, EXTRA):
        if isinstance(folder.config.get(key), list) and isinstance(legacy_map.get(key), list):
            present = {item for item in folder.config[key] if isinstance(item, str)}
            config[key] = folder.config[key] + [i for i in config[key] if not isinstance(i, str) or i not in present]
    yield config
    if reading.loader.generation == 5 and LIST in config:
        yield config | {LIST: list(reading.listed)}


def _typed(key: str, value: Any) -> Any:
    """An object from the map, as the config must spell it to mean the same."""
    if key in (LIST, EXTRA) and isinstance(value, list):
        return [_typed("_token", item) for item in value]
    if key.endswith("_token") and isinstance(value, dict):
        return spelling.as_typed(spelling.settled(spelling.from_object(value, special=True)))
    return value
