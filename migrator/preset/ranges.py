"""Patterns such as `reserved_<0..255>`."""

import math
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

_NUMBER = r"([0-9]+(?:\.[0-9]+)?)"
RANGE = re.compile(rf"<{_NUMBER}\.\.{_NUMBER}(?:\.\.{_NUMBER})?>")
# Ranges as other programs spell them, or without brackets of their own: `{0..9}`, `<|r_0..9|>`, `r_<0-9>`.
_ALMOST_RANGE = re.compile(r"[0-9] ?(\.\.+|…) ?[0-9]|_[<{\[][0-9]+[-:][0-9]+[>}\]]")
_MOST_DIGITS = 30


class Range(NamedTuple):
    """Counted in units of the last decimal place, so that no rounding creeps in."""

    first: int
    step: int
    length: int
    width: int
    places: int

    @classmethod
    def of(cls, first: str, last: str, step: str | None) -> "Range":
        """Raises ValueError, in a user's words."""
        if max(len(first), len(last), len(step or "")) > _MOST_DIGITS:
            raise ValueError(f"a number in a range has more than {_MOST_DIGITS} digits")
        parts = [number.partition(".") for number in (first, last, step or "1")]
        places = max(len(decimals) for _, _, decimals in parts)
        if places and step is None:
            raise ValueError(f"a decimal range needs a step, as in <{first}..{last}..0.{'1'.zfill(places)}>")
        start, end, stride = (int(whole + decimals.ljust(places, "0")) for whole, _, decimals in parts)
        if stride == 0:
            raise ValueError("the step of a range cannot be 0")
        width = max((len(whole) for whole, _, _ in parts[:2] if whole[0] == "0"), default=1)
        return cls(start, stride if end >= start else -stride, abs(end - start) // stride + 1, width, places)

    def text(self, index: int) -> str:
        digits = str(self.first + index * self.step).zfill(self.width + self.places)
        return f"{digits[: -self.places]}.{digits[-self.places :]}" if self.places else digits


def has_misspelt_range(text: str) -> bool:
    return _ALMOST_RANGE.search(RANGE.sub("<>", text)) is not None


class Pattern:
    def __init__(self, text: str) -> None:
        parts = RANGE.split(text)
        self._between = parts[::4]
        self._ranges = [Range.of(*parts[at : at + 3]) for at in range(1, len(parts), 4)]

    @property
    def count(self) -> int:
        """Known without expanding."""
        return math.prod(one.length for one in self._ranges)

    @property
    def longest(self) -> int:
        ends = (max(len(one.text(0)), len(one.text(one.length - 1))) for one in self._ranges)
        return sum(map(len, self._between)) + sum(ends)

    @property
    def is_bare(self) -> bool:
        return re.fullmatch(r"\w*", "".join(self._between)) is not None

    def __iter__(self) -> Iterator[str]:
        """With several ranges, the last one runs fastest."""
        first, *rest = self._between
        choices = [
            [one.text(i) + after for i in range(one.length)] for one, after in zip(self._ranges, rest, strict=True)
        ]
        return (first + "".join(picked) for picked in product(*choices))
