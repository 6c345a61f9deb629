"""A diff is a patch in a pipe, and short enough to read on a terminal."""

import json
import subprocess

import pytest

from tests import folders as f
from tests.cli.terminal import on_a_terminal

MANY = [f"<word{number}>" for number in range(5000)]


@pytest.fixture
def minified(make):
    files = f.byte_bpe(special=[*MANY, "<old>"], added=["<old>"])
    return make(f.generic() | {f.TOKENIZER: json.dumps(files[f.TOKENIZER], separators=(",", ":"))}, "m")


def test_a_terminal_gets_each_change_in_a_minified_file(minified):
    shown = on_a_terminal("rename", "m", "<old>", "<new>", "--diff")
    changes = [line for line in shown.splitlines() if line.startswith(('-"', '+"'))]
    assert changes == ['-"content":"<old>",', '+"content":"<new>",', '-"<old>":5259},', '+"<new>":5259},']
    assert len(shown) < 2000 and "this diff is shortened" in shown


def test_a_pipe_gets_the_patch(minified, tokmig):
    expected = (minified / f.TOKENIZER).read_text().replace("<old>", "<new>")
    patch = tokmig("rename", "m", "<old>", "<new>", "--diff").stdout
    subprocess.run(["patch", "-p0"], input=patch, text=True, check=True)
    assert (minified / f.TOKENIZER).read_text() == expected


def test_a_terminal_gets_the_start_of_a_new_vocabulary_and_the_files_after_it(make):
    make(f.without(f.bert(), f.TOKENIZER), "m")
    with open("m/vocab.txt", "a") as vocabulary:
        vocabulary.write("\n".join(MANY))
    shown = on_a_terminal("migrate", "m", "--portable", "--diff")
    assert len(shown.splitlines()) < 250 and "more lines ..." in shown
    assert "+++ m/tokenizer.json" in shown and "+++ m/tokenizer_config.json" in shown


def test_a_short_diff_is_the_same_on_a_terminal(make, tokmig):
    make(f.generic(), "m")
    shown = on_a_terminal("migrate", "m", "--diff").replace("\r\n", "\n")
    assert shown.startswith(tokmig("migrate", "m", "--diff").stdout + "\x1b") and "shortened" not in shown
