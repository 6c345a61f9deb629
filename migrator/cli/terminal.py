"""Where all output goes through. Nothing from a file reaches a terminal unescaped."""

import json
import os
import re
import sys
from contextlib import suppress
from typing import TextIO

import msgspec
import typer

from migrator.wording import visible

_COLOURS = {
    **dict.fromkeys(("failed", "error", "different", "incompatible", "fail", "does not load"), "red"),
    **dict.fromkeys(("conflict", "warning", "diff", "differs", "no"), "yellow"),
    **dict.fromkeys(("advice", "next", "run"), "cyan"),
    **dict.fromkeys(("unchanged", "note", "example", "-"), "bright_black"),
}
_USUAL_COLUMNS = 80
_WIDEST_PARAGRAPH = 110
_NARROWEST_PARAGRAPH = 40
_CODE = re.compile(r"`[^`]*`")
_WIDEST_UNBROKEN_CODE = 42


def _stream(err: bool) -> TextIO:
    return sys.stderr if err else sys.stdout


def _has_colour(err: bool) -> bool:
    return _stream(err).isatty() and not os.environ.get("NO_COLOR")


def coloured(word: str, err: bool = False) -> str:
    """One of tokmig's own words, in its colour. Readers' names have none."""
    if not _has_colour(err) or "." in word:
        return word
    return word.replace(bare := word.strip(), typer.style(bare, fg=_COLOURS.get(bare.rstrip(":"), "green"), bold=True))


def wraps(err: bool = False) -> bool:
    """Output for a pipe keeps each statement on one line, so that it can be searched."""
    return _stream(err).isatty()


def _columns(err: bool) -> int:
    """Of that stream's terminal: the other stream may be a pipe."""
    if (given := os.environ.get("COLUMNS", "")).isdecimal():
        return int(given)
    with suppress(OSError):
        return os.get_terminal_size(_stream(err).fileno()).columns or _USUAL_COLUMNS
    return _USUAL_COLUMNS


def width_of(text: str) -> int:
    """In a terminal's cells, of which a Chinese character takes two and a combining accent none."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def fits(line: str, err: bool = False) -> bool:
    return not wraps(err) or width_of(line) < _columns(err)


def say(text: str = "", word: str = "", err: bool = False) -> None:
    """One line, which `word` leads."""
    say_styled(f"{coloured(word, err)} {visible(text)}" if word else visible(text), err)


def say_styled(line: str, err: bool = False) -> None:
    """For a line whose parts are `coloured` or `visible` already."""
    print(f"{line}\n", end="", file=_stream(err), flush=True)  # in one write, so that no other process cuts in


def say_heading(text: str, err: bool = False) -> None:
    say_styled(typer.style(visible(text), bold=True) if _has_colour(err) else visible(text), err)


def say_paragraph(text: str, word: str = "", err: bool = False, indent: int | None = None) -> None:
    """Wrapped to a terminal's width. Lines start at `indent`, or else just after `word`."""
    if indent is None:
        indent = len(word) + 1 if word else 0
    first, *rest = _wrapped(visible(text), indent, max(indent, len(word) + 1), err) if wraps(err) else [visible(text)]
    lead = f"{coloured(word, err)} " if word else " " * indent
    say_styled("\n".join([lead + first, *(" " * indent + line for line in rest)]), err)


def _wrapped(text: str, indent: int, first_indent: int, err: bool) -> list[str]:
    """A token or a short command in backquotes stays on one line."""
    width = max(min(_columns(err) - 1, _WIDEST_PARAGRAPH), _NARROWEST_PARAGRAPH)
    lines, column = [""], first_indent
    for word in re.findall(" *[^ ]+", _CODE.sub(_glued, text)):
        word = word.replace("\0", " ")
        if lines[-1] and column + width_of(word) > width:
            lines.append("")
            word, column = word.lstrip(), indent
        lines[-1] += word
        column += width_of(word)
    return lines


def _glued(code: re.Match[str]) -> str:
    return code[0].replace(" ", "\0") if width_of(code[0]) <= _WIDEST_UNBROKEN_CODE else code[0]


def complain(message: str) -> None:
    say_paragraph(message, "error:", err=True)


def say_json(value: object) -> None:
    print(json.dumps(msgspec.to_builtins(value)), flush=True)


def say_document(text: str) -> None:
    """A diff or a file's text. A pipe gets its exact bytes, whatever the locale; a terminal gets it escaped."""
    if not text:
        return
    if sys.stdout.isatty():
        for line in text.removesuffix("\n").split("\n"):
            print("\t".join(map(visible, line.removesuffix("\r").split("\t"))))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode(errors="surrogateescape"))  # as a path that is not UTF-8 was given
    sys.stdout.flush()
