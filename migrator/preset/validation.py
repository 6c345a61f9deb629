"""From YAML nodes to a Preset, by its type definitions. Whatever YAML may have misread is an error."""

import re
from typing import Any

from msgspec import inspect

from migrator.errors import PresetError, suggest
from migrator.preset.schema import Preset
from migrator.preset.yaml_tree import Node
from migrator.wording import quoted

_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_OLD_BOOLS = ("yes", "no", "on", "off")
_INTEGER = re.compile(r"[-+]?[0-9][0-9_]{0,99}")
_FLOAT = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[-+]?\.(inf|Inf|INF|nan|NaN|NAN)")
_ESCAPE = re.compile(r"\\([ntr]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})")
# Their text is a path, a template or a regex, where a backslash is at home.
_FREE_TEXT = ("base", "extends", "chat_template", "description", "split_pattern")
_PRESET = inspect.type_info(Preset)


def validated(root: Node) -> Preset:
    if not isinstance(root.value, dict):
        raise PresetError("a preset is a mapping with keys such as `roles` and `tokens`", root.place)
    preset: Preset = _convert(root, _PRESET, "the preset")
    return preset


def _plain(node: Node) -> Any:
    """What YAML 1.2 makes of a scalar."""
    text = node.value
    if node.style:
        # A pair of escapes, as JSON writes an emoji, is one character.
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    if text in _NULLS:
        return None
    if text in _BOOLS:
        return _BOOLS[text]
    if _INTEGER.fullmatch(text):
        return int(text.replace("_", ""))
    if _FLOAT.fullmatch(text):
        return float(text.replace(".", "") if text[-1].isalpha() else text)
    return text


def _options(kind: inspect.Type) -> list[Any]:
    if isinstance(kind, inspect.Metadata):
        return _options(kind.type)
    return [o for member in kind.types for o in _options(member)] if isinstance(kind, inspect.UnionType) else [kind]


def _convert(node: Node, kind: inspect.Type, key: str) -> Any:
    options = {type(option): option for option in _options(kind)}
    if inspect.AnyType in options:
        return _anything(node)
    takes_text = inspect.StrType in options
    if isinstance(node.value, list):
        if (
            takes_text
            and node.style
            and len(node.value) == 1
            and not (only := node.value[0]).style
            and isinstance(only.value, str)
        ):
            raise PresetError(f"YAML reads [{only.value}] as a list", node.place, f'Quote it: "[{only.value}]"')
        if inspect.ListType in options:
            return [_convert(item, options[inspect.ListType].item_type, key) for item in node.value]
    elif isinstance(node.value, dict):
        if takes_text and not node.value:
            raise PresetError("YAML reads {} as an empty mapping", node.place, 'Quote it: "{}"')
        if inspect.StructType in options:
            return _struct(node, options[inspect.StructType])
        if inspect.DictType in options:
            value_type = options[inspect.DictType].value_type
            return {_key(k, key): _convert(v, value_type, key) for k, v in node.value.values()}
    elif takes_text:
        return _text(node, key)
    elif inspect.IntType in options and type(number := _plain(node)) is int:
        bounds = options[inspect.IntType]
        if not bounds.ge <= number <= bounds.le:
            raise PresetError(f"`{key}` must be from {bounds.ge} to {bounds.le:,}", node.place)
        return number
    elif inspect.LiteralType in options and node.value in options[inspect.LiteralType].values:
        return node.value
    elif inspect.BoolType in options and type(flag := _plain(node)) is bool:
        return flag
    words = {
        inspect.StrType: "text",
        inspect.IntType: "a whole number",
        inspect.LiteralType: "`free`",
        inspect.BoolType: "true or false",
        inspect.ListType: "a list",
        inspect.DictType: "a mapping",
        inspect.StructType: "a mapping",
    }
    wanted = " or ".join(word for option, word in words.items() if option in options)
    hint = "Several tokens go under `token:`; text with brackets goes in double quotes" if takes_text else ""
    if node.style in ("'", '"') and not options.keys().isdisjoint((inspect.IntType, inspect.BoolType)):
        hint = "Write it without quotes"
    raise PresetError(f"`{key}` takes {wanted} here", node.place, hint)


def _struct(node: Node, kind: inspect.StructType) -> Any:
    fields = {field.name: field.type for field in kind.fields}
    values = {}
    for name, (key, value) in node.value.items():
        if name not in fields:
            raise PresetError(f"unknown key {quoted(name)}", key.place, suggest(name, fields))
        values[name] = _convert(value, fields[name], name)
    return kind.cls(**values)


def _key(node: Node, owner: str) -> str:
    return str(node.value) if owner == "config" else _text(node, owner)


def _text(node: Node, key: str) -> str:
    value = _plain(node)
    if node.value == "":
        cause = f"`{key}` has an empty value here"
        raise PresetError(
            cause, node.place, "" if node.style else "Text that starts with `#` or `&` needs double quotes"
        )
    if not isinstance(value, str):
        reading = "nothing" if value is None else "a truth value" if isinstance(value, bool) else "a number"
        hint = f'Quote it: "{node.value}"'
        if key == "roles" and value is None:
            hint = "A role is taken away with a line such as `pad_token: null` under `config`"
        raise PresetError(f"YAML reads {quoted(node.value)} as {reading}", node.place, hint)
    if key not in _FREE_TEXT and node.style != '"' and (escape := _ESCAPE.search(value)):
        cause = f"outside double quotes, {escape[0]} is a backslash and letters"
        raise PresetError(
            cause, node.place, f'Write "{escape[0]}" for the character, or "\\{escape[0]}" for the backslash'
        )
    if not value.isascii() and re.search("[\ud800-\udfff]", value):
        raise PresetError("this holds half of a surrogate pair, which is no character", node.place)
    return value


def _anything(node: Node) -> Any:
    if isinstance(node.value, list):
        return list(map(_anything, node.value))
    if isinstance(node.value, dict):
        return {key: _anything(value) for key, (_, value) in node.value.items()}
    if not node.style and node.value.lower() in _OLD_BOOLS:
        cause = f"{quoted(node.value)} could be text or a truth value"
        raise PresetError(cause, node.place, "Write true or false, or put it in quotes")
    if not node.style and node.value == "":
        raise PresetError("this key has no value", node.place, "Write null, or quote text that starts with `#`")
    return _plain(node)
