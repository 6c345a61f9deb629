"""Finds the ranges in a list of tokens."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from migrator.preset.ranges import RANGE, Pattern, Range, has_misspelt_range

_NUMBERS = (re.compile(r"([0-9]{1,12}\.[0-9]{1,12})"), re.compile(r"([0-9]{1,20})"))


class Run(NamedTuple):
    """`pattern` makes exactly `texts`, unless a lone text holds something that reads as a range."""

    pattern: str
    texts: Sequence[str]


def fold(texts: Sequence[str], shortest: int = 3) -> Iterator[Run]:
    at = 0
    while at < len(texts):
        run = next(filter(None, (_run_from(texts, at, number, shortest) for number in _NUMBERS)), None)
        run = run or Run(texts[at], texts[at : at + 1])
        at += len(run.texts)
        yield run


def _run_from(texts: Sequence[str], at: int, number: re.Pattern[str], shortest: int) -> Run | None:
    if at + shortest > len(texts):
        return None
    first, second = number.split(texts[at]), number.split(texts[at + 1])
    differing = [i for i in range(len(first)) if first[i] != second[i]] if len(first) == len(second) else []
    if len(differing) != 1 or not (field := differing[0]) % 2 or Decimal(first[field]) == Decimal(second[field]):
        return None
    before, after = "".join(first[:field]), "".join(first[field + 1 :])
    step = f"{abs(Decimal(second[field]) - Decimal(first[field])):f}"
    numbers = Range.of(first[field], second[field], step)
    # Counting down, the padding shows only once the numbers get shorter.
    options = {numbers, numbers._replace(width=len(first[field].partition(".")[0]))}

    def reach(option: Range) -> int:
        length = 0
        while at + length < len(texts) and texts[at + length] == before + option.text(length) + after:
            if option.first + length * option.step < 0:
                break
            length += 1
        return length

    length, numbers = max((reach(option), option) for option in options)
    if length < shortest:
        return None
    pattern = f"{before}<{first[field]}..{numbers.text(length - 1)}{'' if step == '1' else f'..{step}'}>{after}"
    run = texts[at : at + length]
    has_one_range = len(RANGE.findall(pattern)) == 1 and not has_misspelt_range(pattern)
    return Run(pattern, run) if has_one_range and list(Pattern(pattern)) == list(run) else None
