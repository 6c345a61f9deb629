"""A likely slip gets a note with its place, and the preset is still read as it is written."""

import pytest

from migrator import extract, generate, resources
from migrator.preset.source import open_source
from tests import folders as f


@pytest.mark.parametrize(
    ("text", "tokens", "place", "words"),
    [
        ("tokens:\n  - token: <a>, </a>", ["<a>, </a>"], "2:12", "is one token"),
        ("tokens:\n  - <a>\n   - </a>", ["<a> - </a>"], "2:5", "is one token"),
        ("tokens:\n  - user\n    - tool", ["user - tool"], "2:5", "is one token"),
        ("tokens:\n  - <a>,\n  - <b>", ["<a>,", "<b>"], "2:5", "is one token"),
        ("tokens:\n  - user, tool", ["user, tool"], "2:5", "is one token"),
        ("tokens: [\n  <a>\n  <b>\n]", ["<a> <b>"], "2:3", "is one token"),
        ("tokens:\n  - token: |-\n      <a>\n      <b>", ["<a>\n<b>"], "2:12", "is one token"),
        ("roles:\n  eos: <a>#end", ["<a>#end"], "2:8", "is one token"),
        ("roles:\n  eos: \u201c<a>\u201d", ["\u201c<a>\u201d"], "2:8", "curly quotes"),
        ("tokens: ['<|r_{0..9}|>']", ["<|r_{0..9}|>"], "1:10", "not a range"),
        ("tokens: ['<extra_id_0..99>']", ["<extra_id_0..99>"], "1:10", "not a range"),
        ("tokens: ['1...2']", ["1...2"], "1:10", "not a range"),
        ("tokens: ['r_<0-9>']", ["r_<0-9>"], "1:10", "not a range"),
        ("roles: {pad: eos}", ["eos"], "1:14", "To share the eos token"),
        ("roles: {pad: tokenizer.eos_token}", ["tokenizer.eos_token"], "1:14", "To share the eos token"),
        ("roles: {pad: None}", ["None"], "1:14", "`pad_token: null` under `config`"),
        ("roles: {padding: <pad>}", ["<pad>"], "1:18", "Did you mean `pad`?"),
        ("config: {chat_template: chatml}", [], "1:25", "to the top level"),
        ("config: {chat_template: chat.jinja}", [], "1:25", "to the top level"),
    ],
)
def test_a_slip_is_told_and_changes_no_token(text, tokens, place, words, preset):
    source = open_source(str(preset(text)))
    (note,) = source.notes
    assert list(source.tokens.tokens) == tokens and f"preset.yaml:{place}: " in note and words in note


@pytest.mark.parametrize(
    "text",
    [
        "tokens:\n- '<a>, <b>'\n- \"a,\"\n- New York\n- <start of turn>\n- token: <c>\n  init: one, two",
        "tokens: [{literal: '{0..9}'}, '<age_18-25>', '<0.0..1.0..0.5>']",
        "wrap: '<|{}|>'\nroles: {eos: eos, pad: eos}",
    ],
)
def test_what_is_plainly_meant_gets_no_note(text, preset):
    assert open_source(str(preset(text))).notes == []


def test_built_in_and_extracted_presets_get_no_note(make, preset):
    texts = ["<a>, <b>", "{0..9}", "1..2_0", "1..2_1", "1..2_2"]
    source = open_source(str(preset(extract(make(f.generic(added=texts))))))
    assert (list(source.tokens.tokens), source.notes) == (texts, [])
    assert [note for name in resources.presets() for note in open_source(name).notes] == []


def test_generate_tells_a_parents_slip_first(make, preset):
    preset("tokens:\n- <a>,", "parent.yaml")
    assert "parent.yaml:2:3: " in generate(preset("extends: parent.yaml"), base=make(f.gpt2())).notes[0]
