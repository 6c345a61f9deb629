"""What a loader gathers from the files and hands to the tokenizer class. This step is the same for every class."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from migrator.formats import names, spelling
from migrator.formats.chat_templates import template_files
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import DECODER, EXTRA, LIST, OWN_ROLES, ROLE_KEYS
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.versions import Loader

Spelt = str | Token
SPELT = (str, Token)


@dataclass
class Arguments:
    """`values` are the keyword arguments; `table` is the token table as the files state it."""

    values: Json
    table: dict[int, Token]


def gather(folder: Folder, loader: Loader, stated: list[tuple[int, Token]] | None) -> Arguments:
    """`stated` is tokenizer.json's added tokens, or None where there is no such file."""
    values = dict(declarations(folder, names.CONFIG))
    values.pop(names.CLASS, None)
    if loader.reads_template_files and (templates := template_files(folder)):
        values["chat_template"] = templates["default"] if list(templates) == ["default"] else templates
    if loader.generation == 5:
        _regroup_5(values, loader, has_tokenizer_json=stated is not None)
    elif stated is None:
        values.pop("tokenizer_file", None)

    if DECODER in values:
        if values.pop(DECODER) is None:
            raise LoadFailure(Cause.NULL_SETTING, f"`{DECODER}` is null", key=DECODER)
        table = folder[names.CONFIG].parsed(spelling.decoder_of)
        by_text = folder[names.CONFIG].parsed(_decoder_by_text)
    else:
        table, by_text = _legacy_table(folder, loader, values, stated or [])

    for key, value in values.items():
        if type(value) is dict or type(value) is list:
            value = values[key] = _untyped(value)
        if key in ROLE_KEYS and isinstance(value, SPELT):
            values[key] = by_text.get(text(value), value)
    return Arguments(values, table)


def _decoder_by_text(config: File) -> dict[str, Token]:
    return {token.content: token for token in config.parsed(spelling.decoder_of).values()}


def text(value: Spelt) -> str:
    return value if isinstance(value, str) else value.content


def declarations(folder: Folder, name: str) -> Json:
    return folder[name].parsed(spelling.declarations_of) if name in folder else {}


def _untyped(value: Any) -> Any:
    if type(value) is list:
        return [item if type(item) is str else _untyped(item) for item in value]
    if type(value) is dict:
        if spelling.is_typed(value):
            return spelling.from_object(value)
        return {key: _untyped(item) for key, item in value.items()}
    return value


def _regroup_5(values: Json, loader: Loader, has_tokenizer_json: bool) -> None:
    """5.x renames the list, and sets the model's own roles aside, before it reads the legacy files."""
    keeps_apart = loader.separates_list_from_roles
    if has_tokenizer_json:
        values.pop("add_bos_token", None)
        values.pop("add_eos_token", None)
    if LIST in values and (not values.get(EXTRA) if keeps_apart else EXTRA not in values):
        values[EXTRA] = values.pop(LIST)
    as_dict = isinstance(values.get(EXTRA), dict)
    if not keeps_apart and as_dict:
        values[OWN_ROLES] = values.pop(EXTRA)
        return
    top_level = [key for key in values if key.endswith("_token") and key not in ROLE_KEYS]
    own = {key: values.pop(key) for key in top_level if isinstance(values[key], str)}
    if as_dict:
        own |= values.pop(EXTRA)
    if own:
        values[EXTRA if not keeps_apart and not isinstance(values.get(EXTRA), list) else OWN_ROLES] = own


def _legacy_table(
    folder: Folder, loader: Loader, values: Json, stated: list[tuple[int, Token]]
) -> tuple[dict[int, Token], dict[str, Token]]:
    """Lays the map over `values`. Returns the table by id, and the entries that stand in for roles, by text."""
    legacy_map = declarations(folder, names.MAP)
    if names.MAP in folder:
        _overlay(values, legacy_map, loader)
    table: dict[int, Token] = {}
    by_text: dict[str, Token] = {}
    if names.ADDED in folder:
        list_key = LIST if loader.generation == 4 else EXTRA
        declared = [*map(values.get, ROLE_KEYS), *_as_list(values.get(list_key))]
        # A typed object in the config is still a plain dict here, and so matches nothing.
        special = {text(value) for value in declared if isinstance(value, SPELT)}
        # Before 5.27, every entry is filed under one stale name: the last that the map listed.
        stale = (
            None
            if loader.pairs_added_tokens_with_roles
            else spelling.text_of(["None", *_as_list(legacy_map.get(list_key))][-1])
        )
        for content, token_id in folder[names.ADDED].parsed(spelling.added_ids_of).items():
            token = Token(content, normalized=content not in special, special=content in special)
            table[token_id] = by_text[content if stale is None else stale] = token
    for token_id, token in stated:
        table[token_id] = by_text[token.content] = token
    return table, by_text


def _overlay(values: Json, legacy_map: Mapping[str, Any], loader: Loader) -> None:
    merged_list = LIST if loader.generation == 4 else EXTRA
    for key, value in legacy_map.items():
        if isinstance(value, dict) and (key != EXTRA or not loader.separates_list_from_roles):
            value = spelling.from_object(value, special=True)
        elif key == merged_list and isinstance(value, list):
            if loader.generation == 5 and any(isinstance(item, dict) and "special" in item for item in value):
                raise LoadFailure(Cause.MAP_OBJECTS, f"an object in `{key}` has a `special` key", names.MAP, key)
            value = _extended(_as_list(values.get(key)), value)
        values[key] = value
    if loader.generation == 5 and isinstance(values.get(EXTRA), dict):
        kept = values.get(OWN_ROLES) or {} if loader.separates_list_from_roles else {}
        values[OWN_ROLES] = kept | values.pop(EXTRA)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _extended(present: list[Any], more: Iterable[Any]) -> list[Any]:
    seen = {item for item in present if isinstance(item, str)}
    items = [item if isinstance(item, str) else spelling.from_object(item, special=True) for item in more]
    return present + [item for item in dict.fromkeys(items) if item not in seen]
