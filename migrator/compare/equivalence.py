"""`verify`'s verdict on two folders: the proof's comparison, less what is about the model and not its tokenizer."""

import re
from collections.abc import Iterator
from typing import Any

from migrator.compare import compatibility
from migrator.compare.changes import Allow, UnequalRows, changes_between, unmodelled
from migrator.compare.differences import Difference, Unequal, merged
from migrator.compare.folders import has_model_config, is_model_config
from migrator.compare.own_code import with_own_files
from migrator.compare.renamed import Renames
from migrator.formats import model_configs, names
from migrator.formats.file_kinds import Kind, kind_of
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers import classes
from migrator.readers.transformers.loader_reading import Readings
from migrator.readers.transformers.reader import read_all, read_best
from migrator.readers.transformers.versions import LOADERS, NEWEST
from migrator.wording import some

# The keys of a model's or processor's config that name tokens, their ids or a template.
_ABOUT_TOKENS = re.compile(r"(?!m(ax|in)_).*(token(s|_ids?|_index)?|_ids|_to_id|sequence_bias|chat_template)")

Outcome = tuple[list[Difference], list[str]]


def differences_between(old: Folder, new: Folder, compatible: bool) -> Outcome:
    """The differences, and notes. With `compatible`, only the ids that no longer mean the same."""
    before, after = _comparable(old, new)
    differences, notes = (_changed_ids if compatible else _all_differences)(old, new, before, after)
    before, after = read_all(old), read_all(new)
    for loader in before.working if not read_best(new).lacks_vocabulary else ():
        if failure := after.failures.get(loader) or after.loaded[loader].refusal:
            differences.append(
                Difference("loading", f"transformers {loader.name}", "", f"cannot load the second: {failure}")
            )
    if gained := [loader.name for loader in after.working if loader not in before.working]:
        notes.append(f"only the second loads in {some(gained)}")
    return differences, list(dict.fromkeys(notes))


def _comparable(old: Folder, new: Folder) -> tuple[Readings, Readings]:
    """Each loader is compared with itself: loaders differ from one another even on one folder."""
    before, after = read_all(old), read_all(new)
    best = read_best(old), read_best(new)
    shared = [loader for loader in before.working if loader in after.working]
    # With no vocabulary, no loader is at work. One without own roles would then only object to a list that it ignores.
    shared = shared or [loader for loader in before.loaded if loader in after.loaded and loader.has_own_roles]
    if not shared:
        return Readings({NEWEST: best[0]}, {}), Readings({NEWEST: best[1]}, {})
    return Readings({k: before.loaded[k] for k in shared}, {}), Readings({k: after.loaded[k] for k in shared}, {})


def _changed_ids(old: Folder, new: Folder, before: Readings, after: Readings) -> Outcome:
    by_loader, notes = {}, []
    for loader, reading in before.loaded.items():
        by_loader[loader.name], allowed = compatibility.changed_ids(reading, after.loaded[loader])
        notes += allowed
    differences = merged(by_loader)
    best = read_best(old), read_best(new)
    if any(reading.lacks_vocabulary for reading in best):
        notes.append("there is no vocabulary on one side, so only added tokens were compared")
    elif not all(reading.knows_vocabulary and (reading.verified or reading.in_rust) for reading in best):
        # How the class numbers its vocabulary is not known, so the files must be the same.
        files = changes_between(with_own_files(old), with_own_files(new), before, after, Renames()).by_file
        differences += [d for d in UnequalRows(by_file=files).differences() if d.aspect == "file"]
    return differences, notes


def _all_differences(old: Folder, new: Folder, before: Readings, after: Readings) -> Outcome:
    changes = changes_between(with_own_files(old), with_own_files(new), before, after, Renames())
    notes = []
    opaque = unmodelled(new, read_all(new))
    # Any loader that takes up one of these files has been compared already.
    if gained := [n for n in new.files if n in changes.by_file and n not in old and _is_modelled(new, n, opaque)]:
        changes.take([Allow(["file", "newcomer"], rows=gained)])
        notes.append(f"only the second has {some(gained)}")
    changes.take([Allow(["model setting"])])
    if has_model_config(old) and has_model_config(new):
        changes.in_configs.drop("stop", lambda one, other: _as_set(one) == _as_set(other))
    elif with_model := next(filter(has_model_config, (old, new)), None):
        notes.append(f"only the {'first' if with_model is old else 'second'} has a model's config")
        if set(model_configs.stop_ids(with_model)) <= {read_best(with_model).role_id("eos")}:
            changes.take([Allow(["stop"], rows=["stop ids"])])
    settings = _unequal_token_settings(old, new)
    if names.MODEL_CONFIG in old and names.MODEL_CONFIG in new and _model_type_counts(old, new):
        settings.add("stop", *({"model_type": side.json(names.MODEL_CONFIG).get("model_type")} for side in (old, new)))
    return changes.differences() + settings.differences(), notes


def _model_type_counts(old: Folder, new: Folder) -> bool:
    """It does where it supplies the stop ids that no file states, and where the second model no longer loads."""
    config = new.json(names.MODEL_CONFIG)
    may_generate = model_configs.generates(new) is not False
    if may_generate and names.GENERATION_CONFIG not in new and "eos_token_id" not in model_configs.text_settings(new):
        return True
    return _has_known_type(old) and not _has_known_type(new) and "auto_map" not in config


def _has_known_type(folder: Folder) -> bool:
    model_type = str(folder.json(names.MODEL_CONFIG).get("model_type"))
    return any(classes.measured("model_types", model_type, loader) for loader in LOADERS)


def _is_modelled(folder: Folder, name: str, opaque: set[str]) -> bool:
    return name not in opaque and kind_of(folder[name]) is not Kind.OTHER


def _as_set(value: Any) -> set[str]:
    return set(map(repr, value if isinstance(value, list) else [value]))


def _unequal_token_settings(old: Folder, new: Folder) -> Unequal:
    rows = Unequal()
    for name in old.files:
        if is_model_config(name) and name in new and name != names.GENERATION_CONFIG:
            rows.add("model setting", *(dict(_token_settings(side.json(name), f"{name}: ")) for side in (old, new)))
    has_own_file = names.GENERATION_CONFIG in old or names.GENERATION_CONFIG in new
    if has_own_file and has_model_config(old) and has_model_config(new):
        prefix = f"{names.GENERATION_CONFIG}: "
        rows.add("model setting", *(dict(_token_settings(_beside_stop_ids(side), prefix)) for side in (old, new)))
    return rows


def _beside_stop_ids(folder: Folder) -> Json:
    return {key: value for key, value in model_configs.generation_settings(folder).items() if key != "eos_token_id"}


def _token_settings(config: Json, prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in config.items():
        if _ABOUT_TOKENS.fullmatch(key):
            yield from [(prefix + key, value)] if value is not None else []
        elif isinstance(value, dict):
            yield from _token_settings(value, f"{prefix}{key}.")
