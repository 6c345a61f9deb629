"""The ways that a token is spelt in JSON: a string, an object, or an object typed as `AddedToken`."""

from collections.abc import Mapping
from typing import Any

from migrator import limits
from migrator.errors import FileError
from migrator.formats import names
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.model import FLAGS, Token
from migrator.wording import quoted


class OpenToken(Token, frozen=True):
    """A token that does not state `normalized`: the flag flips if a loader later makes the token special."""


def settled(token: Token) -> Token:
    if type(token) is Token:
        return token
    return Token(token.content, token.lstrip, token.normalized, token.rstrip, token.single_word, token.special)


def from_object(value: Mapping[str, Any], special: bool | None = None) -> Token:
    get = value.get
    if special is None:
        special = get("special", False)
    kind = Token if "normalized" in value else OpenToken
    lstrip, rstrip, single_word = get("lstrip", False), get("rstrip", False), get("single_word", False)
    return kind(get("content", ""), lstrip, get("normalized", not special), rstrip, single_word, special)


def checked_object(value: Any, place: str, what: str, which: object = "") -> Token:
    if type(value) is not dict or type(value.get("content")) is not str:
        raise FileError(f"{what}{which} must be an object whose `content` is the token's text", place)
    t = from_object(value)
    if not (type(t.lstrip) is type(t.rstrip) is type(t.normalized) is type(t.single_word) is type(t.special) is bool):
        flag = next(flag for flag in FLAGS if type(getattr(t, flag)) is not bool)
        raise FileError(f"`{flag}` of {what}{which} must be true or false", place)
    return t


def checked_id(value: Any, place: str, what: str, which: object) -> int:
    if type(value) is not int or not 0 <= value <= limits.HIGHEST_ID:
        subject = f"{what}{quoted(str(which))}"
        raise FileError(f"the id of {subject} must be a whole number from 0 to {limits.HIGHEST_ID:,}", place)
    return value


def is_typed(value: Any) -> bool:
    return isinstance(value, dict) and value.get("__type") == "AddedToken"


def text_of(value: Any) -> str | None:
    """The text of a token in any spelling, or None for what is no token."""
    if type(value) is str:
        return value
    if isinstance(value, Token):
        return value.content
    text = value.get("content") if isinstance(value, dict) else value
    return text if isinstance(text, str) else None


def as_entry(token: Token) -> Json:
    return {
        "content": token.content,
        "lstrip": token.lstrip,
        "normalized": token.normalized,
        "rstrip": token.rstrip,
        "single_word": token.single_word,
        "special": token.special,
    }


def as_map_object(token: Token) -> Json:
    """Without `special`, on which some loaders raise when they meet it in the map."""
    return {key: value for key, value in as_entry(token).items() if key != "special"}


def as_typed(token: Token) -> Json:
    entry = as_entry(token)
    if isinstance(token, OpenToken):
        del entry["normalized"]
    return {"__type": "AddedToken", **entry}


def as_decoder(table: Mapping[int, Token]) -> Json:
    return {str(token_id): as_entry(table[token_id]) for token_id in sorted(table)}


def decoder_of(config: File) -> dict[int, Token]:
    entries = config.json.get(names.DECODER)
    if entries is None:
        return {}
    if not isinstance(entries, dict):
        raise FileError(f"`{names.DECODER}` must be an object that maps ids to tokens", config.place)
    table, what = {}, f"`{names.DECODER}` entry "
    for key, entry in entries.items():
        token_id = checked_id(int(key) if key.isdecimal() and len(key) < 20 else key, config.place, what, key)
        table[token_id] = checked_object(entry, config.place, what, token_id)
    return table


def added_ids_of(added: File) -> dict[str, int]:
    return {text: checked_id(token_id, added.place, "", text) for text, token_id in added.json.items()}


def declarations_of(file: File) -> Json:
    """A config or map, once its roles and lists are known to hold tokens."""
    for key, value in file.json.items():
        if key in (names.LIST, names.EXTRA, names.OWN_ROLES) and value is not None:
            if not isinstance(value, list if key == names.LIST else dict if key == names.OWN_ROLES else list | dict):
                raise FileError(f"`{key}` must be {'an object' if key == names.OWN_ROLES else 'a list'}", file.place)
            items = value.values() if isinstance(value, dict) else value
        elif value is not None and (key in names.ROLE_KEYS or (key.endswith("_token") and isinstance(value, dict))):
            items = [value]
        else:
            continue
        for item in items:
            if not isinstance(item, str):
                checked_object(item, file.place, f"a token in `{key}`, if not a string,")
    return file.json
