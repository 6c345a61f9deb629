"""YAML as a tree of nodes that know their place and their quoting. Limits apply as it is parsed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from migrator import limits
from migrator.errors import LimitError, PresetError
from migrator.wording import quoted

_QUOTE_IT = "If this is a token's text, put it in double quotes"
# In `[a, #b]`, YAML drops `#b]` as a comment, where the author meant a token.
_HASH_IN_LIST = re.compile(r"[ \t]*[\[,]\s*(#[^\s#]|##\S)")


@dataclass(slots=True)
class Node:
    """`value` is a scalar's text, a list of nodes, or a dict of (key's node, value's node) by key."""

    value: Any
    place: str
    # A scalar's quote or block mark, "" if it has none; "[" for a list in brackets.
    style: str = ""
    size: int = 1
    depth: int = 0


def parse(text: str, path: str) -> Node:
    try:
        return _Builder(text, path).document()
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f"{path}:{mark.line + 1}:{mark.column + 1}"
        if "\t" in text[mark.index - mark.column : mark.index + 1]:
            raise PresetError("YAML does not allow a tab here", place, "Indent with spaces") from None
        if "\xa0" in "".join(text.splitlines()[max(mark.line - 1, 0) : mark.line + 1]):
            cause = "a no-break space on this line or the one before is no space to YAML"
            raise PresetError(cause, place, "Type a plain one") from None
        if text.startswith("```", mark.index):
            raise PresetError("a Markdown fence is left in the file", place, "Remove it") from None
        starts_line = not text[mark.index - mark.column : mark.index].strip()
        hint = f"Check its indentation. {_QUOTE_IT}" if starts_line or "mapping values" in str(error) else _QUOTE_IT
        raise PresetError(f"invalid YAML ({error.problem or error.context})", place, hint) from None
    except ReaderError as error:
        before = text[: error.position]
        place = f"{path}:{before.count(chr(10)) + 1}:{len(before) - before.rfind(chr(10))}"
        raise PresetError("YAML does not allow this character", place, 'Write it as an escape, like "\\x1b"') from None
    except (ValueError, OverflowError, AssertionError) as error:  # a bad escape or %YAML directive
        raise PresetError(f"invalid YAML ({error})", f"{path}:1:1") from None


class _Builder:
    def __init__(self, text: str, path: str) -> None:
        self._text, self._path = text, path
        self._events: Iterator[Any] = YAML(typ="safe", pure=True).parse(text)
        self._anchors: dict[str, Node] = {}
        self._aliased = 0

    def _place(self, event: Any) -> str:
        return f"{self._path}:{event.start_mark.line + 1}:{event.start_mark.column + 1}"

    def document(self) -> Node:
        next(self._events)
        if not isinstance(next(self._events), events.DocumentStartEvent):
            raise PresetError("the preset is empty", f"{self._path}:1:1")
        root = self._node(next(self._events), 0)
        next(self._events)
        if isinstance(after := next(self._events), events.DocumentStartEvent):
            raise PresetError("a preset is one YAML document, and a second starts here", self._place(after))
        return root

    def _node(self, event: Any, level: int) -> Node:
        place = self._place(event)
        if isinstance(event, events.AliasEvent):
            node = self._alias(event.anchor, place)
        elif event.tag is not None:
            raise PresetError(f"YAML reads {quoted(str(event.tag))} as a tag", place, _QUOTE_IT)
        elif isinstance(event, events.ScalarEvent):
            node = Node(event.value, place, event.style or "", size=1 + len(event.value) // 100)
        elif level >= limits.NESTING:
            node = Node(None, place, depth=1)
        else:
            node = (self._list if isinstance(event, events.SequenceStartEvent) else self._mapping)(event, level + 1)
        if level + node.depth > limits.NESTING:
            raise LimitError(f"values nest deeper than the limit of {limits.NESTING} levels", place)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, anchor: str, place: str) -> Node:
        if anchor not in self._anchors:
            raise PresetError(
                f"YAML reads {quoted('*' + anchor)} as an alias, and nothing has that name", place, _QUOTE_IT
            )
        self._aliased += self._anchors[anchor].size
        if self._aliased > limits.ALIASED_VALUES:
            raise LimitError(f"aliases repeat more than the limit of {limits.ALIASED_VALUES:,} values", place)
        return self._anchors[anchor]

    def _list(self, start: Any, level: int) -> Node:
        items: list[Node] = []
        position = start.start_mark.index
        while True:
            if start.flow_style and (match := _HASH_IN_LIST.match(self._text, position)):
                line = self._text.count("\n", 0, match.start(1)) + 1
                column = match.start(1) - self._text.rfind("\n", 0, match.start(1))
                raise PresetError(
                    "YAML reads `#` as the start of a comment", f"{self._path}:{line}:{column}", _QUOTE_IT
                )
            if isinstance(event := next(self._events), events.SequenceEndEvent):
                return _holding(items, items, self._place(start), "[" if start.flow_style else "")
            items.append(self._node(event, level))
            position = event.end_mark.index

    def _mapping(self, start: Any, level: int) -> Node:
        members: dict[str, tuple[Node, Node]] = {}
        merged: dict[str, tuple[Node, Node]] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            key = self._node(event, level)
            if not isinstance(key.value, str):
                raise PresetError("YAML reads this key as a list or a mapping", key.place, _QUOTE_IT)
            if key.value in members:
                raise PresetError(f"duplicate key {quoted(key.value)}", key.place, "Keep one of the two")
            value = self._node(next(self._events), level)
            if value.value == "" and not value.style:
                value = Node("", key.place)  # an empty value has no place of its own
            if key.value == "<<" and not key.style and isinstance(value.value, dict):
                merged |= value.value
            else:
                members[key.value] = key, value
        members = merged | members
        return _holding(members, [value for _, value in members.values()], self._place(start), "")


def _holding(value: Any, children: list[Node], place: str, style: str) -> Node:
    depth = 1 + max((child.depth for child in children), default=0)
    return Node(value, place, style, 1 + sum(child.size for child in children), depth)
