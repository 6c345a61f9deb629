"""Past each limit: exit 2 and a message, within 2 GB, having written nothing."""

import os
import resource

import pytest

from migrator import limits
from tests import folders as f

LAUGHS = "config:\n  a0: &a0 [x, x]\n" + "".join(f"  a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 30))
DOUBLING = "{% set n = namespace(s='x') %}{% for _ in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}"
LOOPS = "{% for a in range(99999) %}{% for b in range(99999) %}BODY{% endfor %}{% endfor %}"
CHAIN = {f"{n or 'p'}.yaml": f"extends: {n + 1}.yaml" for n in range(limits.EXTENDS_DEPTH + 2)}
GENERATE, TEMPLATE, MIGRATE = (
    ["generate", "p.yaml"],
    ["generate", "chatml-small", "--template", "t.j2"],
    ["migrate", "."],
)

CASES = {
    "tokens": (GENERATE, {"p.yaml": "tokens: ['<0..999999999999>']"}, "300,000"),
    "ranges multiplied": (GENERATE, {"p.yaml": "tokens: ['<0..999>_<0..999>_<0..999>']"}, "300,000"),
    "entries added up": (GENERATE, {"p.yaml": "tokens: ['a<0..200000>', 'b<0..200000>']"}, "300,000"),
    "fill": (GENERATE, {"p.yaml": "first_id: 0\nfill: 'u{id}'\ntokens: [{token: a, id: 4000000000}]"}, "300,000"),
    "padding": (GENERATE, {"p.yaml": "first_id: 1\nfill: 'u{id}'\npad_to_multiple_of: 4000000000"}, "300,000"),
    "stop": (GENERATE, {"p.yaml": "stop: ['<0..999999999999>']"}, "300,000"),
    "one token's length": (GENERATE, {"p.yaml": "tokens: [{repeat: x, times: 4000000000}]"}, "10,000 characters"),
    "all tokens' length": (GENERATE, {"p.yaml": f"tokens: ['{'x' * 9000}<0..99999>']"}, "tokens' text"),
    "preset size": (GENERATE, {"p.yaml": limits.PRESET_BYTES + 1}, "4 MB"),
    "YAML nesting": (GENERATE, {"p.yaml": "config: {a: " + "[" * 5000 + "]" * 5000 + "}"}, "32 levels"),
    "aliases": (GENERATE, {"p.yaml": LAUGHS}, "aliases"),
    "extends": (GENERATE, CHAIN, "deeper than the limit of 16"),
    "config size": (MIGRATE, {f.CONFIG: limits.CONFIG_BYTES + 1}, "64 MB"),
    "vocabulary size": (MIGRATE, {f.TOKENIZER: limits.VOCABULARY_BYTES + 1}, "256 MB"),
    "JSON nesting": (MIGRATE, {f.CONFIG: '{"a":' + "[" * 40 + "]" * 40 + "}"}, "32 levels"),
    "JSON nesting, far past": (MIGRATE, {f.TOKENIZER: '{"a":' + "[" * 10**6}, "32 levels"),
    "template output": (TEMPLATE, {"t.j2": LOOPS.replace("BODY", "x" * 999)}, "characters of output"),
    "template time": (TEMPLATE, {"t.j2": LOOPS}, "limit of"),
    "template arithmetic": (TEMPLATE, {"t.j2": "{{ 9 ** (9 ** 9) }}"}, "s of CPU"),
    "template memory": (TEMPLATE, {"t.j2": DOUBLING}, "limit of"),
    "template recursion": (TEMPLATE, {"t.j2": "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"}, "recursion"),
    "chat template": (["check", ".", "--fix"], f.generic({"chat_template": LOOPS.replace("BODY", "")}), "s of CPU"),
}


@pytest.mark.parametrize("case", CASES)
def test_input_past_a_limit_is_refused(case, tokmig, tmp_path):
    arguments, files, words = CASES[case]
    for name, contents in files.items():
        f.write(tmp_path, {name: b"" if isinstance(contents, int) else contents})
        if isinstance(contents, int):
            os.truncate(name, contents)
    before = {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()}
    done = tokmig(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)))
    assert done.returncode == 2 and words in done.stderr
    assert {entry.name: entry.stat().st_mtime_ns for entry in os.scandir()} == before
