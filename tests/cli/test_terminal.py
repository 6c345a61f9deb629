"""What a person at a terminal sees."""

import unicodedata

from tests import folders as f
from tests.cli.terminal import on_a_terminal


def cells(text):
    return sum(1 + (unicodedata.east_asian_width(char) == "W") for char in text if not unicodedata.combining(char))


def test_wide_characters_are_wrapped_by_their_width(make):
    name = "模型 " * 20 + "模型"
    make(f.generic(), name)
    lines = on_a_terminal("migrate", name, COLUMNS="60", NO_COLOR="1").splitlines()
    assert 54 < max(map(cells, lines)) < 60
    assert name in " ".join(line.strip() for line in lines)


def test_a_table_lines_up_wide_and_combining_characters(make, tokmig):
    lines = tokmig("show", make(f.generic(added=["<a>", "<你好>", "<e\u0301>", "<😀>"]))).stdout.splitlines()
    assert len(lines) == 5 and len({cells(line.rpartition(" ")[0]) for line in lines}) == 1


def test_a_listing_wraps_under_its_last_column(tokmig):
    shown = on_a_terminal("list", "rules", COLUMNS="80", NO_COLOR="1")
    assert max(map(len, shown.splitlines())) < 80
    assert shown.split() == tokmig("list", "rules").stdout.split()
