"""JSON as the loaders read it, and edits that leave the rest of a file's text alone."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from migrator import limits
from migrator.errors import FileError, LfsPointer, LimitError
from migrator.wording import quoted

Json = dict[str, Any]

LFS_POINTER = b"version https://git-lfs"
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING_OR_BRACE = re.compile(r'("(?:[^"\\]|\\.)*")(\s*:)?|[{}]')
_CONTAINERS = frozenset({dict, list})
_DECODER = json.JSONDecoder()


class _DuplicateKey(Exception):
    pass


def pointer_error(place: str) -> FileError:
    return LfsPointer("this is a Git LFS pointer, not the file itself", place, "Run `git lfs pull`")


def to_text(data: bytes, place: str) -> str:
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FileError("this is not UTF-8 text", f"{place}:{line}", "Save the file as UTF-8") from None


def with_plain_line_ends(text: str) -> str:
    """As a file that is opened as text reads."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def positions(data: bytes, byte: bytes, start: int, end: int) -> Iterator[int]:
    """Where a rare byte is. Looking for one byte is some twenty times faster than for a pattern."""
    at = data.find(byte, start, end)
    while at >= 0:
        yield at
        at = data.find(byte, at + 1, end)


def parse_object(text: str, place: str) -> Json:
    try:
        value = json.loads(text, object_pairs_hook=_without_duplicates)
    except json.JSONDecodeError as error:
        raise _explained(error, place) from None
    except _DuplicateKey:
        raise _duplicate(text, place) from None
    except RecursionError:
        raise _too_deep(place) from None
    except ValueError:
        raise LimitError("a number has thousands of digits", place) from None
    if not isinstance(value, dict):
        raise FileError("the file must hold one JSON object, in braces", f"{place}:1")
    _check_depth(value, place)
    return value


def explain(data: bytes, place: str) -> None:
    """Where a faster parser has failed: raises with the line and the cause, if the fault is in the JSON itself."""
    parse_object(to_text(data, place), place)


def _without_duplicates(pairs: list[tuple[str, Any]]) -> Json:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _DuplicateKey
    return members


def _duplicate(text: str, place: str) -> FileError:
    seen: list[set[str]] = []
    for match in _STRING_OR_BRACE.finditer(text):
        if match[0] == "{":
            seen.append(set())
        elif match[0] == "}":
            seen.pop()
        elif match[2]:
            if (key := json.loads(match[1])) in seen[-1]:
                break
            seen[-1].add(key)
    line = text.count("\n", 0, match.start()) + 1
    return FileError(f"duplicate key {quoted(key)}", f"{place}:{line}", "Keep one of the two")


def _explained(error: json.JSONDecodeError, place: str) -> FileError:
    text, here = error.doc, f"{place}:{error.lineno}:{error.colno}"
    before, after = text[: error.pos].rstrip(), text[error.pos :].strip()
    again = "Download or copy it again"
    if not before and not after:
        return FileError("the file is empty", here, again)
    if text.startswith(LFS_POINTER.decode()):
        return pointer_error(here)
    if after.startswith("<<<<<<<"):
        return FileError("a merge conflict marker is left in the file", here, "Finish the merge")
    if after.startswith("```"):
        return FileError("a Markdown fence is left in the file", here, "Remove it")
    if not before and after.startswith("<"):
        return FileError("this is an HTML page, not JSON", here, again)
    if re.match(r",\s*[]}]", before[-1:] + after[:80]) or re.match(r",\s*[]}]", after[:80]):
        return FileError("trailing comma, which JSON does not allow", here, "Remove it")
    if after.startswith(("//", "/*", "#")):
        return FileError("a comment, which JSON does not allow", here, "Remove it")
    if error.msg.startswith("Unterminated") or not re.search(r"[]}]", after):
        return FileError("the file is cut off" if before else "this is not JSON", here, again)
    return FileError(f"invalid JSON ({error.msg.removesuffix(' at').lower()})", here, "Correct the file")


def _too_deep(place: str) -> LimitError:
    return LimitError(f"values nest deeper than the limit of {limits.NESTING} levels", place)


def _check_depth(value: Json, place: str) -> None:
    level: list[Any] = [value]
    for _ in range(limits.NESTING):
        groups = [item.values() if type(item) is dict else item for item in level]
        if not (level := [child for group in groups for child in group if type(child) in _CONTAINERS]):
            return
    raise _too_deep(place)


class _Member(NamedTuple):
    key: str
    text: str


def _members(text: str) -> Iterator[_Member]:
    """The top-level members of a valid JSON object, each as it is spelt."""

    def skip(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    position = skip(skip(0) + 1)
    while text[position] == '"':
        key, end = _DECODER.raw_decode(text, position)
        _, end = _DECODER.raw_decode(text, skip(skip(end) + 1))
        yield _Member(key, text[position:end])
        position = skip(end)
        if text[position] == ",":
            position = skip(position + 1)


def encode(text: str) -> bytes:
    # A lone surrogate, which JSON can hold and UTF-8 cannot, goes back to being an escape.
    return text.encode(errors="backslashreplace")


def dump(value: Any) -> bytes:
    return encode(_spelt(value, "  ", False, (",", ": ")) + "\n")


def _spelt(value: Any, indent: str | None, escape: bool, separators: tuple[str, str]) -> str:
    if indent and not indent.strip(" "):
        # The standard encoder indents in Python. msgspec does it in C, but refuses Infinity and lone surrogates.
        with suppress(ValueError):
            return msgspec.json.format(json.dumps(value, ensure_ascii=escape, allow_nan=False), indent=len(indent))
    return json.dumps(value, indent=indent, ensure_ascii=escape, separators=separators)


def edited(text: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    """`text`, which spells `old`, changed to spell `new`. Unchanged members keep their order and spelling."""
    spelt = dict(_members(text))
    keys = [key for key in old if key in new] + [key for key in new if key not in old]
    if list(old) == sorted(old):
        keys.sort()
    opening = text.index("{")
    lead = text[opening + 1 : text.index('"')] if old else "\n  "
    newline = "\r\n" if "\r\n" in text else "\n"
    indent = lead.rpartition("\n")[2] if "\n" in lead else None
    tight = indent is None and '": ' not in text
    separators = ("," if tight or indent is not None else ", ", ":" if tight else ": ")
    escape = text.isascii() and re.search(r"\\u(?!00[01])", text) is not None

    def member(key: str) -> str:
        if key in old and old[key] == new[key] and type(old[key]) is type(new[key]):
            return spelt[key]
        return _spelt({key: new[key]}, indent, escape, separators)[1:-1].strip().replace("\n", newline)

    start, end = ("", "") if indent is None else (newline + indent, newline)
    body = (separators[0] + start).join(map(member, keys))
    return text[:opening] + ("{" + start + body + end + "}" if keys else "{}") + text[text.rindex("}") + 1 :]
