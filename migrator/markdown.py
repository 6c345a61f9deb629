"""Any text as Markdown that shows just that text."""

import re

from migrator.wording import visible

_MARKUP = re.compile(r"[\\`*_\[\]<>|~&#!$@:{}]")


def text(value: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(value))


def code(value: str) -> str:
    value = visible(value)
    fence = "`" * (max(map(len, re.findall("`+", value)), default=0) + 1)
    # A span loses one space at each end, unless it is all spaces.
    pad = " " if value.strip(" ") and (value[0] in "` " or value[-1] in "` ") else ""
    return f"{fence}{pad}{value}{pad}{fence}"


def cell(value: str) -> str:
    """In a table, a pipe ends the cell even inside code, and a backslash before one is ambiguous."""
    return text(value) if "\\|" in visible(value) else code(value).replace("|", "\\|")
