"""The special tokens that a constructor is left with, once the class has applied its defaults."""

from functools import cache
from typing import Any, NamedTuple

from migrator.formats import names, spelling
from migrator.formats.jsontext import Json
from migrator.formats.names import EXTRA, LIST, OWN_ROLES, ROLE_KEYS
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.arguments import SPELT, Spelt
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.versions import Loader

METHODS = frozenset({"add_special_tokens", "add_tokens", "encode", "decode", "tokenize", "pad", "get_vocab"})


class Declared(NamedTuple):
    roles: dict[str, Spelt]
    listed: list[Spelt]
    own_roles: dict[str, Spelt]

    def in_order(self, loader: Loader) -> list[Spelt]:
        """The order in which tokens that the vocabulary lacks are given ids."""
        if loader.generation == 4:
            roles = [value for value in self.roles.values() if value != ""]
            return [*roles, *self.listed, *self.own_roles.values()]
        return [*self.roles.values(), *self.own_roles.values(), *self.listed]


@cache
def _token_defaults(cls: TokenizerClass) -> Json:
    return {key: value for key, value in cls.defaults.items() if key == LIST or _is_role(key, value)}


def _is_role(key: str, value: Any) -> bool:
    return key.endswith("_token") and isinstance(value, SPELT)


def with_defaults(values: Json, cls: TokenizerClass) -> Json:
    values = _token_defaults(cls) | values
    for key, flags in cls.wraps.items():
        if isinstance(values.get(key), str):
            values[key] = spelling.from_object({"content": values[key], **flags})
    return values


def declared_in(values: Json, cls: TokenizerClass, loader: Loader) -> Declared:
    if loader.rejects_method_names and not METHODS.isdisjoint(values):
        key = min(METHODS.intersection(values))
        raise LoadFailure(Cause.METHOD_NAME, f"the key `{key}` clashes with a method of the tokenizer", key=key)
    roles = {key: _token(values[key], key) for key in ROLE_KEYS if values.get(key) is not None}
    listed, own = (_lists_4 if loader.generation == 4 else _lists_5)(values, loader)
    if dict in map(type, listed):
        if not loader.separates_list_from_roles or cls.rust:
            raise LoadFailure(Cause.UNTYPED_OBJECT, f"`{LIST}` holds objects that lack `__type`", key=LIST)
        listed = [str(item) if type(item) is dict else item for item in listed]
    if not own:
        return Declared(roles, listed, own)
    own_roles = {key: _token(value, EXTRA) for key, value in own.items()}
    # The dict may name a standard role, and then wins.
    roles |= {key: own_roles.pop(key) for key in ROLE_KEYS if key in own_roles}
    return Declared({key: roles[key] for key in ROLE_KEYS if key in roles}, listed, own_roles)


def _token(value: Any, key: str) -> Spelt:
    if not isinstance(value, SPELT):
        raise LoadFailure(Cause.UNTYPED_OBJECT, f"`{key}` holds an object that lacks `__type`", key=key)
    return value


def _lists_4(values: Json, loader: Loader) -> tuple[list[Any], Json]:
    own = values.get(EXTRA, {}) if loader.has_own_roles else {}
    if not isinstance(own, dict):
        raise _misshapen(own)
    return values.get(LIST) or [], own


def _lists_5(values: Json, loader: Loader) -> tuple[list[Any], Json]:
    extra = values[EXTRA] if EXTRA in values else values.get(LIST)
    if isinstance(extra, Token):
        raise _misshapen(extra)
    top_level = {key: value for key, value in values.items() if key not in ROLE_KEYS and _is_role(key, value)}
    own = top_level | (values.get(OWN_ROLES) or {})
    return ([], extra | own) if isinstance(extra, dict) else (extra or [], own)


def _misshapen(extra: Any) -> LoadFailure:
    if extra is None:
        return LoadFailure(Cause.NULL_SETTING, f"`{EXTRA}` is null", key=EXTRA)
    if isinstance(extra, Token):
        return LoadFailure(Cause.MAP_OBJECTS, f"`{EXTRA}` in the map is taken for one token", names.MAP, EXTRA)
    return LoadFailure(Cause.EXTRA_LIST, f"`{EXTRA}` is a list", key=EXTRA)


def texts(values: list[Spelt]) -> list[str]:
    return [value if isinstance(value, str) else value.content for value in values]
