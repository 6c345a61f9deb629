"""Releases on bases whose class, model or decoder has ideas of its own about a token."""

import pytest

from migrator import TokmigError, generate, rename
from tests import folders as f
from tests.oracle.consumers import in_tokenizers, in_transformers
from tests.oracle.loaders import NAMES

_OFFSETS = """
import json, sys, transformers as t
ids = [50258, 50259, 50359, 50364, 2425, 50414, 50257]
print(json.dumps(t.AutoTokenizer.from_pretrained(sys.argv[1]).decode(ids, output_offsets=True)["offsets"]))
"""


def test_a_letter_that_spells_a_byte_cannot_be_a_token(make, preset, real):
    base = make(f.gpt2())
    with pytest.raises(TokmigError, match="spells other bytes"):
        generate(preset("tokens: ['§']"), base=base)
    result = generate(preset("tokens: ['<é>', '<中é>']"), base=base)
    assert "accented letters of `<é>`;" in result.notes[0]
    decoded = real["4.57"].observe(result.path, ["<é>", "<中é>"])["decoding"]
    assert [text for text in decoded if decoded[text][0] != text] == ["<é>"]


def test_whisper_keeps_its_timestamps_and_its_prompt(hub_model, preset):
    base = hub_model("openai/whisper-tiny")
    out = generate(preset("tokens: ['<|speaker|>']"), base=base).path
    assert in_transformers(_OFFSETS, out)[0]["timestamp"] == [0.0, 1.0]
    with pytest.raises(TokmigError, match="looks it up by name"):
        rename(out, "<|startoftranscript|>", "<|sot|>")
    assert rename(out, "<|speaker|>", "<|voice|>").status == "renamed"


def test_word_piece_takes_a_new_unk_only_from_its_vocabulary(make, preset, real):
    base = make(f.bert())
    with pytest.raises(TokmigError, match="WordPiece would raise"):
        generate(preset("roles: {unk: '<U>'}"), base=base)
    out = generate(preset("roles: {unk: '[unused1]'}"), base=base).path
    assert {real.encode(name, out, "☃")[1] for name in NAMES} == {2}


def test_a_token_that_loses_its_role_stays_special_everywhere(make, preset, real):
    out = generate(preset("roles: {pad: '[unused0]'}"), base=make(f.bert())).path
    for name in NAMES:
        seen = real[name].observe(out, ["[PAD]"])
        assert (seen["encoding"]["[PAD]"][1], seen["decoding"]["[PAD]"][1]) == (0, ""), name


@pytest.mark.parametrize(
    ("files", "setting"),
    [(f.gpt2(), "add_prefix_space: true"), (f.bert(), "do_lower_case: false")],
    ids=["bpe", "bert"],
)
def test_a_switch_reaches_tokenizer_json(files, setting, make, preset, real):
    base = make(files)
    out = generate(preset(f"config: {{{setting}}}"), base=base).path
    assert in_tokenizers("0.23", out, "A")["ids"] == real.encode("4.57", out, "A") != real.encode("4.57", base, "A")


def test_an_automatic_eos_that_a_class_ignores_is_never_silent(make, preset, real):
    wanted = preset("config: {add_eos_token: true}")
    result = generate(wanted, base=make(f.gpt2()))
    assert [name for name in NAMES if real.encode(name, result.path, "a")[-1] != 259] == ["4.57-slow"]
    assert "in 4.57-slow, GPT2Tokenizer adds its own" in result.notes[0]


def test_t5_takes_more_sentinels(hub_model, preset, real):
    out = generate(preset("tokens: ['<extra_id_<100..103>>']"), base=hub_model("google/flan-t5-small")).path
    assert {real.encode(name, out, "<extra_id_103>")[0] for name in NAMES} == {32103}


@pytest.mark.parametrize("normalized", [True, False])
def test_a_token_that_no_text_gives_is_told(normalized, make, preset, real):
    base = make(f.generic(added=[f.entry("19", special=False)]))
    result = generate(preset({"tokens": [{"token": "COVID-19", "normalized": normalized}]}), base=base)
    is_told = any("no text gives `COVID-19`" in note for note in result.notes)
    assert is_told == (real.encode("4.57", result.path, "COVID-19") != [261]) == normalized


def test_a_role_that_one_version_keeps_in_the_vocabulary_alone_is_no_obstacle(make, preset, real):
    base = make({"sentencepiece.bpe.model": f.piece_model("unigram"), f.CONFIG: {"tokenizer_class": "PLBartTokenizer"}})
    out = generate(preset("tokens: ['<new>']"), base=base).path
    new_id = f.ids_in(f.load(f"{out}/{f.CONFIG}"))["<new>"]
    assert all(new_id in real.encode(name, out, "<new>") for name in NAMES)
