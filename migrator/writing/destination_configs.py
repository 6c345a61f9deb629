"""A model config at the destination belongs to the weights beside it: its id keys are edited, and the rest stays."""

import re
from collections.abc import Iterator
from typing import Any

from migrator.compare.proof import Allow, Edit
from migrator.errors import TokmigError
from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.model import TokenSet
from migrator.readers.tokenizer import Tokenizer
from migrator.wording import some

MODEL_CONFIGS = (names.MODEL_CONFIG, names.GENERATION_CONFIG)
_ID_KEY = re.compile(r"(\w+)_token_(?:id|index)")
_ALWAYS_STATED = ("bos_token_id", "eos_token_id", "pad_token_id")
_ROW_COUNT = re.compile(r"\w*vocab\w*|n_words")


def with_their_configs(edit: Edit, theirs: Folder, with_weights: bool) -> tuple[Edit, list[str]]:
    """The edit with the model configs of `theirs` in place of its own, their ids brought in line, and notes on that."""
    ours = edit.folder
    different = {
        name: file.data for name, file in theirs.files.items() if name not in ours or ours[name].data != file.data
    }
    if not different:
        return edit, []
    tokens, base = Tokenizer.of(ours).tokens, _tokenizer_of(edit.original)
    before = base.tokens if base else None
    folder, notes = ours.with_changes(different), []
    if with_weights and names.MODEL_CONFIG in different:
        config = _with_row_counts(theirs.json(names.MODEL_CONFIG), ours.json(names.MODEL_CONFIG))
        if config != theirs.json(names.MODEL_CONFIG):
            folder = folder.with_json(names.MODEL_CONFIG, config)
    for name in different:
        if name == names.MODEL_CONFIG:
            present, wanted = model_configs.text_settings(theirs), model_configs.text_settings(ours)
            ids = dict(_model_ids(present, wanted, tokens, before, model_configs.embedding_rows(folder)))
            folder = model_configs.with_model_ids(folder, ids)
        else:
            wanted = model_configs.generation_settings(ours) | _with_their_stops(theirs, edit)
            ids = dict(_generation_ids(theirs.json(name), wanted, tokens, before))
            folder = model_configs.with_generation(folder, ids)
        if ids or not with_weights:
            changed = some((f"{key} to {value}" for key, value in ids.items()), most=8)
            notes.append(
                f"{name} here is not from the base, so it stays{f', but tokmig sets {changed}' if ids else ''}"
            )
    hint = f"The {names.MODEL_CONFIG} in {theirs.place} is for another kind of model, so choose another `--out`"
    return edit.then(folder, Allow(["stop", "model setting"]), hint=hint), notes


def _tokenizer_of(folder: Folder) -> Tokenizer | None:
    try:
        tokenizer = Tokenizer.of(folder)
    except TokmigError:
        return None
    return tokenizer if tokenizer.has_vocabulary else None


def _moved_id(key: str, tokens: TokenSet, before: TokenSet | None) -> int | None:
    """The id of the key's role, if the edit gave that role another."""
    role = key.partition("_token_")[0]
    return None if before and before.role_id(role) == tokens.role_id(role) else tokens.role_id(role)


def _id_keys(present: Json, wanted: Json) -> list[str]:
    return [key for key in dict.fromkeys([*_ALWAYS_STATED, *present, *wanted]) if _ID_KEY.fullmatch(key)]


def _model_ids(
    present: Json, wanted: Json, tokens: TokenSet, before: TokenSet | None, rows: int | None
) -> Iterator[tuple[str, Any]]:
    """Only ids that have a row are stated, so that the model still loads."""
    for key in _id_keys(present, wanted):
        value, role_id = present.get(key), tokens.role_id(key.partition("_token_")[0])
        if role_id is None or role_id in model_configs.as_ids(value):
            continue
        if key == "pad_token_id" and value is not None:
            continue  # the weights were trained with that row as padding
        moved = _moved_id(key, tokens, before) is not None
        is_stale = value is not None and value != wanted.get(key)
        may_add = value is not None or key in _ALWAYS_STATED
        if (moved or is_stale) and may_add and role_id < (rows or tokens.length):
            yield key, [role_id, *value] if isinstance(value, list) else role_id


def _generation_ids(
    present: Json, wanted: Json, tokens: TokenSet, before: TokenSet | None
) -> Iterator[tuple[str, Any]]:
    for key in _id_keys(present, wanted):
        ids = model_configs.as_ids(present.get(key))
        if wanted.get(key) is not None and tokens.role_id(key.partition("_token_")[0]) is not None:
            if not _has_same_ids(ids, model_configs.as_ids(wanted[key])):
                yield key, wanted[key]
        elif ids and (role_id := _moved_id(key, tokens, before)) is not None and role_id not in ids:
            yield key, model_configs.stop_value([role_id, *ids]) if key == "eos_token_id" else role_id


def _has_same_ids(one: list[int], other: list[int]) -> bool:
    """Some consumers take only the first stop id. The order of the rest means nothing."""
    return one[:1] == other[:1] and set(one) == set(other)


def _with_their_stops(theirs: Folder, edit: Edit) -> Json:
    """A model may have been trained to stop at more tokens. Those stay, unless their ids now mean other tokens."""
    ours, present = model_configs.stop_ids(edit.folder), model_configs.stop_ids(theirs)
    if not ours or not (more := [token_id for token_id in present if token_id not in ours]):
        return {}
    now = Tokenizer.of(edit.folder).reading
    then = (_tokenizer_of(Folder.at(theirs.place)) or _tokenizer_of(edit.original) or Tokenizer.of(edit.folder)).reading
    kept = [token_id for token_id in more if now.text_of(token_id) and now.text_of(token_id) == then.text_of(token_id)]
    return {"eos_token_id": model_configs.stop_value([*ours, *kept])}


def _with_row_counts(theirs: Json, ours: Json) -> Json:
    config = dict(theirs)
    for key, value in ours.items():
        if _ROW_COUNT.fullmatch(key) and type(value) is int:
            config[key] = value
        elif isinstance(value, dict) and isinstance(theirs.get(key), dict):
            config[key] = _with_row_counts(theirs[key], value)
    return config
