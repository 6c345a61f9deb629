"""Config changes that let a loader read a folder on which it raises. `tokmig check --fix` uses them too."""

from collections.abc import Callable, Collection
from typing import Any

from migrator.formats import config_tokens, names, spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import CLASS, EXTRA, LIST
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import classes
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.readers.transformers.sources import BorrowedIds


def without(config: Json, key: str) -> Json:
    return {name: value for name, value in config.items() if name != key}


def renamed_list(config: Json) -> Json:
    """The tokens that 5.x takes from the list, under the name that every loader reads."""
    if not isinstance(config.get(EXTRA), list):
        return config
    return without(config, EXTRA) | ({} if not config[EXTRA] and LIST in config else {LIST: config[EXTRA]})


def portable_class(config: Json) -> Json:
    if config.get(CLASS) != classes.GENERIC_5:
        return config
    # Without the names, 4.x would add token_type_ids.
    return {"model_input_names": ["input_ids", "attention_mask"]} | config | {CLASS: classes.GENERIC}


def typed_objects(config: Json) -> Json:
    def typed(token: Any) -> Any:
        if isinstance(token, str) or spelling.is_typed(token):
            return token
        return spelling.as_typed(spelling.from_object(token, special=True))

    return config_tokens.respelt(config, typed)


_REWRITES: dict[Cause, Callable[[Json], Json]] = {
    Cause.EXTRA_LIST: renamed_list,
    Cause.CLASS_UNPORTABLE: portable_class,
    Cause.UNTYPED_OBJECT: typed_objects,
}
_BY_DROPPING_THE_KEY = (Cause.NULL_SETTING, Cause.METHOD_NAME, Cause.DEAD_PATH, Cause.PREFIX_NEEDS_MODEL)
_ALL = (*_REWRITES, *_BY_DROPPING_THE_KEY)


def may_help(readings: Readings) -> bool:
    return any(failure.cause in _ALL or failure.cause is Cause.MAP_OBJECTS for failure in readings.failures.values())


def repaired(
    folder: Folder,
    before: Readings,
    config: Json,
    borrowed: BorrowedIds | None = None,
    causes: Collection[Cause] = _ALL,
) -> Json:
    """`config` with the faults of these causes mended. Whether a working loader would notice is not judged here."""
    while True:
        readings = read_all(folder.with_json(names.CONFIG, config), borrowed)
        steps = (_mended(config, failure) for failure in readings.failures.values() if failure.cause in causes)
        if (changed := next((step for step in steps if step != config), None)) is None:
            break
        config = changed
    for loader, reading in readings.loaded.items():
        if before.best and loader not in before.loaded:
            config = _with_automatic_ids_of(before.best, reading, config)
    return config


def _mended(config: Json, failure: LoadFailure) -> Json:
    return _REWRITES[failure.cause](config) if failure.cause in _REWRITES else without(config, failure.key)


def _with_automatic_ids_of(working: LoaderReading, mended: LoaderReading, config: Json) -> Json:
    """5.x leaves out the flags by which some 4.x classes decide on an automatic bos and eos."""
    if mended.cls.follows_add_flags and not working.lacks_vocabulary:
        for key, wanted, got in zip(
            ("add_bos_token", "add_eos_token"), working.automatic_ids, mended.automatic_ids, strict=True
        ):
            if wanted != got:
                config = config | {key: bool(wanted)}
    return config
