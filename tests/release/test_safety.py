"""What a release must not ship, inherit or change."""

from pathlib import Path

import pytest

from migrator import TokmigError, generate
from migrator.edits.release import applying
from tests import folders as f
from tests.oracle.consumers import in_tokenizers, in_transformers

_INPUTS = """
import json, sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
print(json.dumps([sorted(tokenizer("a")), tokenizer.padding_side]))
"""
TEXT_ONLY = ["attention_mask", "input_ids"]


@pytest.mark.parametrize(
    ("files", "text", "inputs"),
    [
        (f.gpt2(), f"config: {{tokenizer_class: {f.GENERIC}}}", TEXT_ONLY),
        (f.gpt2(), "config: {tokenizer_class: TokenizersBackend}", TEXT_ONLY),
        (f.bert(), f"config: {{tokenizer_class: {f.GENERIC}}}", [*TEXT_ONLY, "token_type_ids"]),
        (f.generic(), "extends: chatml", TEXT_ONLY),
    ],
    ids=["gpt2", "new name", "bert", "generic already"],
)
def test_the_generic_class_gives_the_inputs_that_the_model_takes(files, text, inputs, make, preset):
    out = generate(preset(text), base=make(files)).path
    for version in ("4.57", "5.27"):
        assert in_transformers(_INPUTS, out, release=version) == [inputs, "right"]


@pytest.mark.parametrize(
    ("text", "config", "words"),
    [
        ("chat_template: '{% if x %}'", {}, "does not render"),
        ("chat_template: '{{ messages.nope.deeper }}'", {}, "does not render"),
        ("chat_template: \"{{ raise_exception('no') }}\"", {}, "does not render"),
        ("chat_template: {default: chatml, rag: '{{ a | nope }}'}", {}, "`rag` does not render"),
        ("tokens: ['<a>']", {"chat_template": "{% for %}"}, "comes from the base"),
        ("tokens: ['<a>']", {"chat_template": [{"name": "rag", "template": "a"}]}, "named `default`"),
        ("config: {tokenizer_class: NoSuchTokenizer}", {}, "NoSuchTokenizer"),
        ("config: {tokenizer_class: T5Tokenizer, from_slow: true}", {}, "nothing was written"),
        ("tokens: ['<a>']", {"tokenizer_class": "MarianTokenizer"}, "Marian"),
    ],
)
def test_a_release_that_would_not_load_or_render_is_refused(text, config, words, make, preset):
    with pytest.raises(TokmigError, match=words):
        generate(preset(text), base=make(f.generic(config)))
    assert not Path("build").exists()


def test_a_broken_template_exits_2_with_no_base_too(preset, tokmig):
    assert tokmig("generate", preset("extends: llama3\nchat_template: '{{ a '")).returncode == 2


def test_a_bases_template_may_want_input_of_its_own(make, preset):
    base = make(f.generic({"chat_template": "{{ raise_exception('name a speaker') }}"}))
    assert generate(preset("tokens: ['<a>']"), base=base).status == "generated"


@pytest.mark.parametrize(
    ("text", "strategy"), [("extends: chatml", {"Fixed": 9}), ("config: {model_max_length: 99}", "BatchLongest")]
)
def test_a_runs_truncation_and_padding_are_not_inherited(text, strategy, make, preset):
    truncation = {"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0}
    padding = {"strategy": strategy, "direction": "Left", "pad_id": 259, "pad_type_id": 0}
    padding |= {"pad_token": "<|endoftext|>", "pad_to_multiple_of": 8}
    base = make(f.generic(added=["<|endoftext|>"], truncation=truncation, padding=padding))
    out = generate(preset(text), base=base).path
    assert in_tokenizers("0.23", out, "aaaaa")["ids"] == [64] * 5
    assert in_transformers(_INPUTS, out)[1] == "left"


def with_config(**keys):
    return lambda folder: folder.with_json(f.CONFIG, folder.config | keys)


def with_file_changed(name, old, new):
    return lambda folder: folder.with_changes({name: folder[name].data.replace(old, new)})


@pytest.mark.parametrize(
    "slip",
    [
        with_config(model_max_length=5),
        with_config(**{f.LIST: ["<new>"]}),
        with_file_changed(f.CONFIG, b'"lstrip": true', b'"lstrip": false'),
        with_file_changed(f.TOKENIZER, b'"use_regex": true', b'"use_regex": false'),
        with_file_changed(f.TOKENIZER, b'"he": 258', b'"he": 258, "eh": 900'),
        with_file_changed("config.json", b"128", b"64"),
    ],
    ids=["setting", "list", "flags", "pipeline", "vocabulary", "model"],
)
def test_the_proof_allows_only_what_the_preset_names(slip, make, preset, monkeypatch):
    added = ["<a>", f.entry("<b>", lstrip=True)]
    base = make(f.generic({f.LIST: ["<a>"]}, added, {"config.json": {"hidden_size": 128}}))
    with_tokens = applying.with_tokens
    monkeypatch.setattr(applying, "with_tokens", lambda *arguments: slip(with_tokens(*arguments)))
    with pytest.raises(TokmigError, match="the proof failed"):
        generate(preset("tokens: ['<new>']"), base=base)


@pytest.mark.parametrize(
    "setting", ["model_max_length: 9", "padding_side: left", "truncation_side: left", "model_input_names: [input_ids]"]
)
def test_a_setting_that_splits_no_text_does_not_loosen_the_proof(setting, make, preset, monkeypatch):
    slip = with_file_changed(f.TOKENIZER, b'"use_regex": true', b'"use_regex": false')
    with_settings = applying.with_settings
    monkeypatch.setattr(applying, "with_settings", lambda *arguments: slip(with_settings(*arguments)))
    with pytest.raises(TokmigError, match="the proof failed"):
        generate(preset(f"config: {{{setting}}}"), base=make(f.generic()))


def test_a_class_that_would_change_the_vocabulary_is_refused(make, preset):
    other_merges = {"vocab.json": f.byte_bpe()[f.TOKENIZER]["model"]["vocab"], "merges.txt": "#version: 0.2\nh e\n"}
    base = make(f.generic({"unk_token": "<|endoftext|>"}, files=other_merges))
    with pytest.raises(TokmigError, match="merges"):
        generate(preset("config: {tokenizer_class: GPT2Tokenizer}"), base=base)
