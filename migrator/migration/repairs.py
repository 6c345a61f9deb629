"""Config changes that let a loader read a folder on which it raises. `tokmig check --fix` uses them too."""

from collections.abc import Callable, Collection
from typing import Any

from migrator.files import names, spelling
from migrator.files.folder import Folder
from migrator.files.jsontext import Json
from migrator.files.names import CLASS, EXTRA, LIST
from migrator.loaders import classes
from migrator.loaders.faults import Cause, Fault
from migrator.loaders.reader import read_all
from migrator.loaders.reading import Reading, Readings
from migrator.loaders.sources import Supplied
from migrator.migration import shapes


def without(config: Json, key: str) -> Json:
    return {name: value for name, value in config.items() if name != key}


def _drop_key(config: Json, fault: Fault) -> Json:
    return without(config, fault.key)


def _rename_list(config: Json, fault: Fault) -> Json:
    """The tokens that 5.x takes from the list, under the name that every loader reads."""
    if not isinstance(config.get(EXTRA), list):
        return config
    return without(config, EXTRA) | ({} if not config[EXTRA] and LIST in config else {LIST: config[EXTRA]})


def _portable_class(config: Json, fault: Fault) -> Json:
    if config.get(CLASS) != classes.GENERIC_5:
        return config
    # Without the names, 4.x would add token_type_ids.
    return config | {CLASS: classes.GENERIC, "model_input_names": config.get("model_input_names", ["input_ids", "attention_mask"])}


def _type_objects(config: Json, fault: Fault) -> Json:
    def typed(token: Any) -> Any:
        if isinstance(token, str) or spelling.is_typed(token):
            return token
        return spelling.as_typed(spelling.from_object(token, special=True))

    return shapes.respelt(config, typed)


_REPAIRS: dict[Cause, Callable[[Json, Fault], Json]] = {
    Cause.EXTRA_LIST: _rename_list,
    Cause.CLASS_UNPORTABLE: _portable_class,
    Cause.UNTYPED_OBJECT: _type_objects,
    Cause.NULL_SETTING: _drop_key,
    Cause.METHOD_NAME: _drop_key,
    Cause.DEAD_PATH: _drop_key,
    Cause.PREFIX_NEEDS_MODEL: _drop_key,
}


def may_help(readings: Readings) -> bool:
    return any(fault.cause in _REPAIRS or fault.cause is Cause.MAP_OBJECTS for fault in readings.faults.values())


def repaired(
    folder: Folder, config: Json, supplied: Supplied | None = None, causes: Collection[Cause] = _REPAIRS
) -> tuple[Json, list[Fault]]:
    """The config with the faults of these causes mended, and those faults. Whether that is safe is not judged here."""

    def read(candidate: Json) -> Readings:
        return read_all(folder.with_json(names.CONFIG, candidate), supplied)

    first = readings = read(config)
    mended: list[Fault] = []
    while step := _next_step(config, readings, causes):
        config, fault = step
        mended.append(fault)
        readings = read(config)
    if first.best:
        for loader in readings.loaded.keys() - first.loaded.keys():
            config = _with_frame_of(first.best, readings.loaded[loader], config)
    return config, mended


def _next_step(config: Json, readings: Readings, causes: Collection[Cause]) -> tuple[Json, Fault] | None:
    for fault in readings.faults.values():
        if fault.cause in causes and (changed := _REPAIRS[fault.cause](config, fault)) != config:
            return changed, fault
    return None


def _with_frame_of(working: Reading, mended: Reading, config: Json) -> Json:
    """5.x leaves out the flags by which some 4.x classes decide on an automatic bos and eos."""
    if mended.cls.reframes and not working.lacks_vocabulary:
        for key, wanted, got in zip(("add_bos_token", "add_eos_token"), working.frame, mended.frame, strict=True):
            if wanted != got:
                config = config | {key: bool(wanted)}
    return config
