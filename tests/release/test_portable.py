"""A release gives the ids that 4.57 gave its base, in every version and in tokenizer.json alone."""

from pathlib import Path

import pytest
import tokenizers

from migrator import TokmigError, generate
from tests import folders as f

VERSIONS = ("4.44", "4.57", "5.0", "5.27")
PLAIN = [" a  b 123 hello", "hello world,\n it is"]
WITH_TOKENS = ["<|im_start|>a b<|im_end|> c", "a <|im_end|>\nb"]
REPLACING = f.byte_bpe(
    added=["<|endoftext|>"], normalizer={"type": "Replace", "pattern": {"String": "1"}, "content": "x"}
)
T5 = {"spiece.model": f.piece_model("unigram"), f.CONFIG: {"tokenizer_class": "T5Tokenizer", "extra_ids": 0}}
BASES = {
    "a pipeline that the class replaces": f.gpt2() | REPLACING,
    "sentencepiece only": f.llama(),
    "sentencepiece only, not legacy": f.llama({"legacy": False}),
    "no tokenizer.json": f.without(f.gpt2(), f.TOKENIZER),
    "extras that versions read differently": f.gpt2({f.LIST: ["<a>"]}, files={f.MAP: {f.LIST: ["<b>"]}}),
}


def ids_everywhere(out, real):
    texts = PLAIN + WITH_TOKENS
    alone = tokenizers.Tokenizer.from_file(f"{out}/{f.TOKENIZER}")
    ids = {text: alone.encode(text).ids for text in texts}
    for name in VERSIONS:
        assert real[name].observe(out, texts, vocabulary=False)["encoding"] == ids, name
    return ids


@pytest.mark.parametrize("kind", BASES)
def test_every_reader_gives_the_same_ids(kind, make, real):
    base = make(BASES[kind])
    result = generate("chatml", base=base)
    ids = ids_everywhere(result.path, real)
    assert [ids[text] for text in PLAIN] == [real.encode("4.57", base, text) for text in PLAIN]
    assert result.portable and set(result.readers.values()) == {"same"}


def test_a_new_eos_ends_every_text_where_the_class_would_keep_the_old_one(make, real):
    out = generate("chatml", base=make(T5)).path
    end = f.ids_in(f.load(f"{out}/{f.CONFIG}"))["<|im_end|>"]
    assert {ids[-1] for ids in ids_everywhere(out, real).values()} == {end}


def test_a_new_template_alone_makes_the_release_portable_too(make, preset, real):
    ids_everywhere(generate(preset("chat_template: chatml"), base=make(f.gpt2() | REPLACING)).path, real)


def test_the_class_stays_where_it_can_and_a_preset_that_changes_nothing_changes_no_reading(make, preset):
    assert f.load(f"{generate('chatml', base=make(f.gpt2())).path}/{f.CONFIG}")["tokenizer_class"] == "GPT2Tokenizer"
    result = generate(preset("roles: {eos: '</s>'}"), base=make(f.llama()))
    assert result.portable is None and not Path(result.path, f.TOKENIZER).exists()


@pytest.mark.parametrize(
    ("files", "text", "words"),
    [
        ({f.CONFIG: {"tokenizer_class": "ByT5Tokenizer", "extra_ids": 0}}, "tokens: ['<a>']", "code of its own"),
        (
            f.generic() | REPLACING,
            "config: {tokenizer_class: GPT2Tokenizer}",
            "preset names",
        ),
    ],
)
def test_an_obstacle_is_named(files, text, words, make, preset):
    result = generate(preset(text), base=make(files))
    assert result.portable is False
    assert [note for note in result.notes if note.startswith("not portable") and words in note]


@pytest.mark.parametrize(
    "damage",
    [
        {"model": REPLACING[f.TOKENIZER]["model"] | {"merges": ["no such"]}},
        {"model": REPLACING[f.TOKENIZER]["model"] | {"dropout": 7}},
        {"normalizer": {"type": "Replace", "pattern": {"Regex": "("}, "content": ""}},
    ],
    ids=["merge", "option", "regex"],
)
@pytest.mark.parametrize("target", ["unified", "tokenizers-v2"])
def test_a_damaged_tokenizer_json_is_refused(damage, target, make):
    base = make(f.generic() | {f.TOKENIZER: REPLACING[f.TOKENIZER] | damage})
    with pytest.raises(TokmigError, match="would not load"):
        generate("chatml", base=base, targets=[target])


LLAMA_WITH_BOTH = f.llama() | {f.TOKENIZER: f.piece_bpe(f.llama()["tokenizer.model"], [])}
ALBERT = {
    "spiece.model": f.piece_model("unigram", control_symbols=("[CLS]", "[SEP]")),
    f.CONFIG: {"tokenizer_class": "AlbertTokenizer"},
}


@pytest.mark.parametrize(
    ("files", "options"),
    [
        (f.llama(), {"legacy": False}),
        (f.llama(), {"add_prefix_space": False}),
        (LLAMA_WITH_BOTH, {"add_prefix_space": False}),
        (T5, {"add_prefix_space": False}),
        (ALBERT, {"do_lower_case": False}),
    ],
)
def test_a_class_option_acts_as_it_would_in_the_bases_config(files, options, make, preset, real):
    text, base = "Hello<unk>a b", make(files)
    wanted = real.encode("4.57", make(files | {f.CONFIG: files[f.CONFIG] | options}), text)
    assert wanted != real.encode("4.57", base, text)
    result = generate(preset({"config": options, "tokens": ["<new>"]}), base=base)
    assert result.portable and [real.encode(name, result.path, text) for name in VERSIONS] == [wanted] * 4


def test_a_class_option_that_needs_a_missing_file_is_told_to_be_idle(make, preset, real):
    base = make(f.without(LLAMA_WITH_BOTH, "tokenizer.model"))
    result = generate(preset("config: {add_prefix_space: false}"), base=base)
    assert "no id is changed by `add_prefix_space`" in result.notes[0]
    assert [real.encode(name, result.path, "a b") for name in VERSIONS] == [real.encode("4.57", base, "a b")] * 4


@pytest.mark.parametrize(("role", "ends_texts"), [("eos", False), ("sep", True)])
def test_an_encoder_keeps_to_sep_when_its_class_becomes_generic(role, ends_texts, make, preset, real):
    base = make(ALBERT)
    out = generate(preset(f"roles: {{{role}: '<new>'}}"), base=base).path
    config, old = f.load(f"{out}/{f.CONFIG}"), real.encode("4.57", base, "a")
    wanted = [*old[:-1], f.ids_in(config)["<new>"]] if ends_texts else old
    assert config["tokenizer_class"] == f.GENERIC
    assert [real.encode(name, out, "a") for name in VERSIONS] == [wanted] * 4


@pytest.mark.parametrize("eos", ["</s>", "<end>"])
def test_a_flag_that_the_base_shows_but_ignores_does_not_start_to_act(eos, make, preset, real):
    base = make(f.llama({"legacy": True}, {f.MAP: {"eos_token": f.map_object("</s>", normalized=True)}}))
    out = generate(preset({"tokens": ["<new>"], "rename": {"</s>": eos}}), base=base).path
    for text in ("a{}b", "a {} b"):
        wanted = real.encode("4.57", base, text.format("</s>"))
        assert [real.encode(name, out, text.format(eos)) for name in VERSIONS] == [wanted] * 4


def test_the_roles_and_sentinels_of_a_class_outlast_a_late_change_of_class(make, real):
    # Only transformers 5 makes a token of this key, so the base keeps its class until the preset needs another.
    config = T5[f.CONFIG] | {"extra_ids": 2, "image_token": "<img>"}
    added = ["</s>", "<unk>", "<pad>", "<extra_id_0>", "<extra_id_1>"]
    base = make({f.CONFIG: config, f.TOKENIZER: f.unigram(f.pieces_of(T5["spiece.model"]), added)})
    old, new = (real["4.57"].observe(path) for path in (base, generate("chatml", base=base).path))
    assert new["roles"] == old["roles"] | {"eos": "<|im_end|>"} and "<extra_id_1>" in new["special"]


def test_a_new_unk_role_says_that_unknown_text_keeps_its_id(make, preset, real):
    pieces = f.pieces_of(T5["spiece.model"])
    config = {"tokenizer_class": "PreTrainedTokenizerFast", "unk_token": "<unk>"}
    base = make({f.CONFIG: config, f.TOKENIZER: f.unigram(pieces, ["<unk>"])})
    moved = generate(preset("roles: {unk: '<U>'}"), base=base, out="moved")
    assert real.encode("4.57", moved.path, "☃") == real.encode("4.57", base, "☃")
    assert any("still becomes `<unk>`" in note for note in moved.notes)
    renamed = generate(preset("rename: {'<unk>': '<U>'}"), base=base, out="renamed")
    assert not any("still becomes" in note for note in renamed.notes)
    assert real["4.57"].observe(renamed.path)["roles"]["unk"] == "<U>"
