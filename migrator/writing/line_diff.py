"""Unified diffs of token tables, whose thousands of equal lines make difflib alone take quadratic time."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MOST_COMPARED = 250_000


class _Anchored(SequenceMatcher[str]):
    """Pairs the lines that occur once on each side, and leaves difflib only the short stretches between them."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[tuple[int, int, int]]:  # type: ignore[override]
        old, new = self._old, self._new
        counts = Counter(old), Counter(new)
        unique = {line: index for index, line in enumerate(new) if counts[0][line] == counts[1][line] == 1}
        anchors = [(index, unique[line]) for index, line in enumerate(old) if line in unique]
        blocks: list[tuple[int, int, int]] = []

        def match(i: int, j: int, size: int) -> None:
            if blocks and (last := blocks[-1])[0] + last[2] == i and last[1] + last[2] == j:
                blocks[-1] = (last[0], last[1], last[2] + size)
            elif size:
                blocks.append((i, j, size))

        i = j = 0
        for next_i, next_j in (*anchors, (len(old), len(new))):
            if next_j < j:
                continue
            left, right = old[i:next_i], new[j:next_j]
            if left == right:
                match(i, j, len(left))
            elif len(left) * len(right) <= _MOST_COMPARED:
                for a, b, size in SequenceMatcher(None, left, right, autojunk=False).get_matching_blocks():
                    match(i + a, j + b, size)
            match(next_i, next_j, int(next_i < len(old)))
            i, j = next_i + 1, next_j + 1
        return [*blocks, (len(old), len(new), 0)]


def unified(old_text: str, new_text: str) -> Iterator[str]:
    old, new = _LINE.findall(old_text), _LINE.findall(new_text)
    for group in _Anchored(old, new).get_grouped_opcodes():
        yield f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@\n"
        for kind, i, i_end, j, j_end in group:
            parts = [(" ", old[i:i_end])] if kind == "equal" else [("-", old[i:i_end]), ("+", new[j:j_end])]
            for mark, lines in parts:
                for line in lines:
                    yield mark + (line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n")


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"
