"""`--diff`: the whole patch for a pipe, and for a terminal as much as a person can read."""

import re
from collections.abc import Iterator
from itertools import groupby

from migrator.cli.terminal import say_document, say_paragraph, wraps

_FILE_START = r"(?m)^(?=--- .*\n\+\+\+ |Binary files )"
_HUNK_START = r"(?m)^(?=@@ )"
# A changed line of up to this length, such as a chat template, is worth reading whole.
_LONGEST_CHANGED_LINE = 5000
_EXCERPT = 200
_MOST_LINES_IN_A_ROW = 100
_MOST_LINES_A_FILE = 400


def say_diff(patch: str) -> None:
    shown = "".join(map(_shortened, re.split(_FILE_START, patch))) if patch and wraps() else patch
    say_document(shown)
    if shown != patch:
        say_paragraph("this diff is shortened. Send it to a file or a pipe for the whole patch", "note:", err=True)


def _shortened(file_diff: str) -> str:
    lines = [line for hunk in re.split(_HUNK_START, file_diff) for line in _lines_to_read(hunk)]
    runs = (list(run) for _, run in groupby(lines, key=lambda line: line[:1]))
    kept = [line for run in runs for line in _without_middle(run, _MOST_LINES_IN_A_ROW)]
    return "".join(f"{_excerpt(line)}\n" for line in _without_middle(kept, _MOST_LINES_A_FILE))


def _lines_to_read(hunk: str) -> list[str]:
    lines = hunk.split("\n")[:-1]
    is_minified = any(len(line) > _LONGEST_CHANGED_LINE and line[0] in "+-" for line in lines)
    return list(_compared_by_parts(lines[1:])) if is_minified else lines


def _compared_by_parts(lines: list[str]) -> Iterator[str]:
    """Minified JSON is one line, so it is compared again as if each comma ended a line."""
    from migrator.writing.line_diff import unified

    old = "".join(f"{line[1:]}\n" for line in lines if line[0] in " -")
    new = "".join(f"{line[1:]}\n" for line in lines if line[0] in " +")
    for line in unified(old.replace(",", ",\n"), new.replace(",", ",\n")):
        yield "@@ part of a long line @@" if line.startswith("@@") else line.removesuffix("\n")


def _without_middle(lines: list[str], most: int) -> list[str]:
    if len(lines) <= most + 1:
        return lines
    tail = most // 5
    return [*lines[: most - tail], f"... {len(lines) - most:,} more lines ...", *lines[-tail:]]


def _excerpt(line: str) -> str:
    is_shown_whole = len(line) <= (_EXCERPT if line.startswith(" ") else _LONGEST_CHANGED_LINE)
    return line if is_shown_whole else f"{line[:_EXCERPT]}... ({len(line):,} characters)"
