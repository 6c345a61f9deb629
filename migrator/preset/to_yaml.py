"""A preset as YAML that reads back the same, whatever its tokens hold."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from migrator.preset.schema import Preset, is_inline_template

_WIDTH = 110
_BARE = re.compile(r"(?!(null|true|false|yes|no|on|off|y|n)$)[a-z_][\w<>.]*", re.ASCII | re.IGNORECASE)


def to_yaml(preset: Preset) -> str:
    return "".join(f"{line}\n" for line in _mapping(msgspec.to_builtins(preset), ""))


def _scalar(value: Any) -> str:
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else repr(value).replace("inf", ".inf").replace("nan", ".nan")
    if not isinstance(value, str):
        return json.dumps(value)
    if _BARE.fullmatch(value):
        return value
    escaped = json.dumps(value, ensure_ascii=False)
    if escaped.isprintable():
        return escaped
    return "".join(char if char.isprintable() else f"\\U{ord(char):08x}".replace("U0000", "u") for char in escaped)


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_scalar(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    return "[" + ", ".join(map(_flow, value)) + "]" if isinstance(value, list) else _scalar(value)


def _mapping(members: dict[str, Any], indent: str, of_templates: bool = False) -> Iterator[str]:
    for key, value in members.items():
        lead = f"{indent}{_scalar(key)}:"
        if not indent and key in ("roles", "chat_template", "config") and isinstance(value, dict):
            yield lead
            yield from _mapping(value, "  ", of_templates=key == "chat_template")
        elif not indent and key in ("tokens", "list_order", "stop"):
            yield lead
            for item in value:
                lines = list(_mapping(item, "    ")) if isinstance(item, dict) else [f"    {_scalar(item)}"]
                yield from (f"  - {lines[0][4:]}", *lines[1:])
        elif isinstance(value, list):
            yield from _wrapped(lead, list(map(_flow, value)), indent)
        elif (key == "chat_template" or of_templates) and isinstance(value, str) and _fits_a_block(value):
            yield f"{lead} {'|' if value.endswith(chr(10)) else '|-'}"
            yield from (line and f"{indent}  {line}" for line in value.removesuffix("\n").split("\n"))
        else:
            yield f"{lead} {_flow(value)}"


def _fits_a_block(text: str) -> bool:
    if not is_inline_template(text):
        return False
    tidy_ends = not text[0].isspace() and not text.removesuffix("\n")[-1].isspace()
    return tidy_ends and len(text) > 60 and text.replace("\n", "").isprintable()


def _wrapped(lead: str, items: list[str], indent: str) -> Iterator[str]:
    line = f"{lead} ["
    for index, item in enumerate(items):
        if index and len(line) + len(item) > _WIDTH:
            yield line.rstrip()
            line = f"{indent}  "
        line += f"{item}, "
    yield line.removesuffix(", ") + "]"
