import jsonschema
import pytest
from ruamel.yaml import YAML

from migrator import TokmigError, resources
from migrator.model import Token
from migrator.preset.schema import json_schema
from migrator.preset.source import open_source
from tests import folders as f


@pytest.fixture
def expand(preset):
    return lambda text: open_source(str(preset(text))).tokens


def test_wrap_applies_to_bare_names_only(expand):
    tokens = expand('wrap: "<|{}|>"\ntokens: [a, "r<0..1>", "<s>", "a b", {literal: [x, "<1..2>"]}]')
    assert list(tokens.tokens) == ["<|a|>", "<|r0|>", "<|r1|>", "<s>", "a b", "x", "<1..2>"]


def test_role_tokens_follow_unlisted_and_may_share_a_token(expand):
    tokens = expand("first_id: 5\nroles: {eos: e, pad: e, bos: a, image: {token: i, lstrip: true}}\ntokens: [a, b]")
    assert (tokens.ids, tokens.listed) == ({"a": 5, "b": 6, "e": 7, "i": 8}, ("a", "b"))
    assert tokens.tokens["i"] == Token("i", lstrip=True)


def test_repeat_fill_and_padding(expand):
    tokens = expand(
        'first_id: 1\nfill: "u{id}"\npad_to_multiple_of: 8\n'
        'tokens: [{repeat: "\\n", times: [1, 2]}, {token: a, id: 4}, b]'
    )
    assert list(tokens.tokens) == ["\n", "\n\n", "u3", "a", "b", "u6", "u7"]


def test_list_order(expand):
    assert expand('tokens: [a, "x<2..0>"]\nlist_order: ["x<0..2>"]').listed == ("x0", "x1", "x2", "a")


def test_extends_merges_mappings_and_adds_tokens(expand, preset):
    parent = 'wrap: "<{}>"\nfirst_id: 0\nroles: {eos: a, pad: a}\n'
    parent += "tokens: [a, {token: b, lstrip: true}, r]\nconfig: {x: 1, y: 1}"
    preset(parent, "parent.yaml")
    tokens = expand(
        "extends: parent.yaml\nroles: {pad: c}\nrename: {r: t}\ntokens: [{token: b, rstrip: true}, c]\nconfig: {y: 2}"
    )
    assert tokens.ids == {"<a>": 0, "<b>": 1, "<t>": 2, "<c>": 3}
    assert (tokens.roles, tokens.settings) == ({"eos": "<a>", "pad": "<c>"}, {"x": 1, "y": 2})
    assert tokens.tokens["<b>"] == Token("<b>", lstrip=True, rstrip=True)


def test_a_base_keeps_its_ids_order_and_flags(expand, make):
    make(
        f.generic({"eos_token": "<a>", f.LIST: ["<c>", "<b>"]}, added=["<a>", f.entry("<b>", lstrip=True), "<c>"]),
        "base",
    )
    tokens = expand("base: base\nroles: {eos: '<d>'}\ntokens: ['<d>', {token: '<b>', rstrip: true}, he]")
    assert tokens.ids == {"he": 258, "<a>": 260, "<b>": 261, "<c>": 262, "<d>": 263}
    assert tokens.listed == ("<c>", "<b>", "he", "<d>")
    assert tokens.tokens["<a>"].special and tokens.tokens["<b>"] == Token("<b>", lstrip=True, rstrip=True)


def test_a_chat_template_is_a_name_a_file_or_text(expand, preset):
    preset("{{ a }}\r\n", "t.jinja")
    assert expand("chat_template: t.jinja").settings == {"chat_template": "{{ a }}\n"}
    assert expand("chat_template: '{{ \"\\n\" }}'").settings == {"chat_template": '{{ "\\n" }}'}
    assert "<|im_start|>" in expand("chat_template: chatml").settings["chat_template"]


@pytest.mark.parametrize("written", ["1e5", "100000.0", "100_000"])
def test_a_length_is_a_whole_number_however_it_is_written(written, expand):
    assert repr(expand(f"config: {{model_max_length: {written}}}").settings["model_max_length"]) == "100000"


def test_words_that_old_yaml_took_for_truth_values_are_text(expand):
    assert list(expand('tokens: [no, on, 2001-01-01, 0x1F, "\\ud83d\\ude00"]').tokens) == [
        "no",
        "on",
        "2001-01-01",
        "0x1F",
        "😀",
    ]


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("roles:\n  cls: [CLS]", "2:8", 'Quote it: "[CLS]"'),
        ("tokens:\n  - [CLS]", "2:5", 'Quote it: "[CLS]"'),
        ("tokens:\n  - token: [CLS]", "2:12", 'Quote it: "[CLS]"'),
        ("rename:\n  [unused0]: x", "2:3", "double quotes"),
        ("tokens:\n  - null", "2:5", 'Quote it: "null"'),
        ("tokens:\n  - 007", "2:5", 'Quote it: "007"'),
        ("tokens:\n  - true", "2:5", 'Quote it: "true"'),
        ("tokens:\n  - #x", "2:4", "starts with `#`"),
        ("roles:\n  pad: #x\n  eos: a", "2:3", "starts with `#`"),
        ("tokens: [a, #x,\n  b]", "1:13", "comment"),
        ("tokens:\n  - {}", "2:5", 'Quote it: "{}"'),
        ("tokens:\n  - !x a", "2:5", "tag"),
        ("tokens:\n  - *x", "2:5", "alias"),
        ("tokens:\n\t- a", "2:1", "tab"),
        ("tokens:\n  - '\\n'", "2:5", 'Write "\\n"'),
        ("tokens:\n  - \x1b", "2:5", "escape"),
        ('tokens:\n  - "\\ud800"', "2:5", "surrogate"),
        ("tokens:\n  - {token: a, special: no}", "2:25", "true or false"),
        ("config:\n  add_bos_token: no", "2:18", "true or false"),
        ("tokns: []", "1:1", "Did you mean `tokens`?"),
        ("tokens:\n  - {token: a, lstirp: true}", "2:16", "Did you mean `lstrip`?"),
        ("wrap: a\nwrap: b", "2:1", "duplicate key"),
        ("", "1:1", "empty"),
        ("<!DOCTYPE html>\n<html>", "1:1", "HTML"),
        ("wrap: '<||>'", "1:7", "must hold {}"),
        ("tokens: ['<0..5..0>']", "1:10", "cannot be 0"),
        ("tokens: ['<0.0..1.0>']", "1:10", "needs a step"),
        ("tokens: ['r<0..3>', r2]", "1:21", "named twice"),
        ("tokens: [{token: a, literal: b}]", "1:10", "exactly one"),
        ("tokens: [{token: a, special: false, listed: true}]", "1:45", "must be special"),
        ("roles: {eos: a}\ntokens: [{token: a, special: false}]", "2:10", "must be special"),
        ("roles: {eos: 'e<0..1>'}", "1:14", "one token"),
        ("roles: {eos_token: a}", "1:20", "without `_token`"),
        ("roles: {eos: im_end}\ntokens: ['<|im_end|>']", "1:14", "Did you mean `<|im_end|>`?"),
        ("wrap: '<{}>'\nroles: {eos: End.}\ntokens: [end]", "2:14", "Did you mean `<end>`?"),
        ("config: {add_bos_token: 'false'}", "1:25", "without quotes"),
        ("wrap:\xa0a\nfill: b", "2:5", "no-break space"),
        ("roles: {pad: null}", "1:14", "`pad_token: null` under `config`"),
        ("config: {model_max_length: 128k}", "1:28", "digits alone"),
        ("roles: {eso: a}", "1:14", "Did you mean `eos`?"),
        ("first_id: 0\ntokens: [a, {token: b, id: 5}]", "2:28", "ids 1 to 4 would be empty"),
        ("first_id: 0\ntokens: [a, {token: b, id: 0}]", "2:28", "which `a` has"),
        ("first_id: 0\npad_to_multiple_of: 8\ntokens: [a]", "2:21", "fill"),
        ("base: base\ntokens: [{token: he, id: 260}]", "2:26", "already has id 258"),
        ("base: base\ntokens: [{token: x1, id: 0}]", "2:26", "which `!` has"),
        ("base: base\nrename: {'<|endoftext|>': he}", "2:27", "already a token"),
        ("base: base\nrename: {gone: x1}", "2:16", "no token `gone`"),
        ("base: nowhere", "1:7", "no folder"),
        ("stop: [a]", "1:8", "not a token"),
        ("extends: preset.yaml", "1:10", "circle"),
        ("extends: chatlm", "1:10", "Did you mean `chatml`?"),
        ("chat_template: secrets.txt", "1:16", "no built-in template"),
        ("config: {eos_token: a}", "1:21", "under `roles`"),
        ("targets: [legcy]", "1:11", "Did you mean `legacy`?"),
    ],
)
def test_an_error_gives_file_line_column_and_cause(text, place, words, expand, make):
    make(f.generic(), "base")
    with pytest.raises(TokmigError) as caught:
        expand(text)
    assert caught.value.place.endswith(f"preset.yaml:{place}") and words in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_preset_saved_on_windows_is_the_same(encoding, expand):
    text = "\n# é\ntokens:\n\n  - é\nchat_template: |\n  {{ a }}\n  b\n"
    assert expand(text.replace("\n", "\r\n").encode(encoding)) == expand(text)


def test_the_json_schema_accepts_the_built_in_presets_and_refuses_a_misspelt_key():
    for path in resources.presets().values():
        jsonschema.validate(YAML(typ="safe").load(path), json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"tokens": [{"token": "a", "lstirp": True}]}, json_schema())
