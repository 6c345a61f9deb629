"""A plain string is the only form of a role that every consumer accepts."""

from collections.abc import Iterator

from migrator.edits.migrate import repairs
from migrator.edits.migrate.planner import plan_migration
from migrator.formats import names, spelling
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some


def find(checked: CheckedFolder) -> Iterator[Problem]:
    config = checked.config
    objects = {key: value for key, value in config.items() if key.endswith("_token") and isinstance(value, dict)}
    untyped = [key for key, value in objects.items() if not spelling.is_typed(value)]
    if any(isinstance(item, dict) and not spelling.is_typed(item) for item in config.get(names.LIST) or ()):
        untyped.append(names.LIST)
    advice = f"Write strings, and keep the flags in `{names.DECODER}`"
    if untyped:
        harm = "transformers and transformers.js raise on that"
        yield Problem(names.CONFIG, f"an object without `__type` is in {_keys(untyped)}", harm, advice, "error")
    if typed := [key for key in objects if key not in untyped]:
        harm = "gguf, onnxruntime-extensions and swift-transformers can misread the role"
        after = checked.migration
        fixable = isinstance(after, Folder) and any(not isinstance(after.config.get(key), dict) for key in typed)
        if not fixable:
            advice = "Strings would change the flags for some loader, so choose between the two"
        yield Problem(names.CONFIG, f"an object is in {_keys(typed)}", harm, advice, fixable=fixable)


def _keys(keys: list[str]) -> str:
    return some(f"`{key}`" for key in keys)


def fix(checked: CheckedFolder) -> Folder:
    if isinstance(checked.migration, Folder):
        return checked.migration
    typed = checked.with_config(repairs.typed_objects(checked.config))
    return typed if typed.config != checked.config else plan_migration(typed).folder


RULE = Rule("a role in the config is an object", "warning", find, fix, order=20)
