"""Whole releases, in every real loader."""

from pathlib import Path

import pytest

from migrator import TokmigError, generate, rename, show, verify
from tests import folders as f
from tests.oracle.consumers import in_javascript, in_tokenizers
from tests.oracle.loaders import NAMES

RELEASE = """
extends: chatml
fill: "<|gap_{{id}}|>"
tokens:
  - {{token: "<think>", special: false}}
  - {{token: "<|slot_<0..124>|>", id: {first_slot}}}
"""
# {base: (how to get it, the ids before a text, whether eos or these ids follow it)}
BASES = {
    "gpt2": ("openai-community/gpt2", [], []),
    "flan-t5": ("google/flan-t5-small", [], "eos"),
    "bert": ("google-bert/bert-base-uncased", [101], [102]),
    "sentencepiece-only llama": (None, [1], []),
}
MODEL = {"config.json": {"vocab_size": 260, "eos_token_id": 259, "pad_token_id": 0, "num_beams": 3}}


@pytest.mark.parametrize("kind", BASES)
def test_a_release_is_the_same_everywhere_before_and_after_a_rename(kind, hub_model, make, preset, real):
    model, before, after = BASES[kind]
    assert_a_release_is_the_same_everywhere(hub_model(model) if model else make(f.llama()), before, after, preset, real)


def assert_a_release_is_the_same_everywhere(base, before, after, preset, real):
    start = show(base).tokens.length
    out = Path(generate(preset(RELEASE.format(first_slot=start + 10)), base=base).path)
    ids = [*before, start, start + 2, start + 1, start + 134, *([start + 1] if after == "eos" else after)]
    roles = show(base).tokens.roles | {"eos": "<|im_end|>"}

    def assert_the_same_everywhere(last):
        text = f"<|im_start|><think><|im_end|>{last}"
        for name in NAMES:
            seen = real[name].observe(out, [text], vocabulary=False)
            assert (seen["encoding"][text], seen["roles"], seen["length"]) == (ids, roles, start + 135), name
            assert "<think>" in seen["decoding"][text][1] and last not in seen["decoding"][text][1]
        if (base / f.TOKENIZER).exists():
            for seen in (in_tokenizers("0.23", out, text), in_tokenizers("1.0", out, text), in_javascript(out, text)):
                assert seen == {"ids": ids, "length": start + 135}

    assert_the_same_everywhere("<|slot_124|>")
    rename(out, "<|slot_124|>", "<|tool|>")
    assert [name for name, data in f.snapshot(out).items() if b"slot_124" in data] == []
    assert_the_same_everywhere("<|tool|>")
    assert verify(base, out, compatible=True).status == "compatible"


def test_config_json_stays_fit_for_the_weights(make, preset):
    result = generate(preset("roles: {eos: '<e>', pad: '<p>'}"), base=make(f.gpt2(files=MODEL)))
    assert f.load(f"{result.path}/config.json") == MODEL["config.json"]
    assert f.load(f"{result.path}/generation_config.json") == {
        "eos_token_id": [260, 259],
        "pad_token_id": 261,
        "num_beams": 3,
    }
    assert "from 260 to 262 rows" in result.notes[0] and "eos_token_id to 260" in result.notes[0]
    assert [finding for finding in result.findings if finding.severity == "error"] == []


def test_ids_that_fit_go_into_config_json_but_pad_never_moves(make, preset):
    base = make(f.gpt2(files={"config.json": MODEL["config.json"] | {"vocab_size": 300}}))
    result = generate(preset("roles: {eos: '<e>', pad: '<p>'}"), base=base)
    assert f.load(f"{result.path}/config.json") == {
        "vocab_size": 300,
        "eos_token_id": 260,
        "pad_token_id": 0,
        "num_beams": 3,
    }
    assert result.notes == ["config.json now has eos_token_id 260"]


def test_stop_creates_the_generation_config_and_keeps_the_bases_ids(make, preset):
    out = generate(preset("tokens: ['<t>']\nstop: ['<t>']"), base=make(f.gpt2(files=MODEL))).path
    assert f.load(f"{out}/generation_config.json")["eos_token_id"] == [259, 260]


def test_an_own_role_reaches_every_loader_that_has_such_roles(make, preset, real):
    out = generate(preset("roles: {image: '<i>'}\ntokens: ['<a>']"), base=make(f.gpt2())).path
    for name in NAMES:
        seen = real[name].observe(out, ["<a><i>"])
        assert seen["encoding"]["<a><i>"] == [260, 261]
        assert seen["roles"].get("image") == (None if name == "4.44" else "<i>")


def test_add_bos_token_reaches_the_post_processor(make, preset, real):
    out = generate(preset("roles: {bos: '<b>'}\nconfig: {add_bos_token: true}"), base=make(f.gpt2())).path
    assert [real.encode(name, out, "he") for name in NAMES] == [[260, 258]] * 5


def test_output_repeats_byte_for_byte_and_check_catches_drift(make, preset, tokmig):
    arguments = ["generate", preset(RELEASE.format(first_slot=400)), "--base", make(f.llama())]
    for out in ("one", "two"):
        assert tokmig(*arguments, "--out", out).returncode == 0
    assert f.snapshot(Path("one")) == f.snapshot(Path("two"))
    assert tokmig(*arguments, "--out", "one", "--check").returncode == 0
    Path("one", f.ADDED).write_text("{}")
    assert tokmig(*arguments, "--out", "one", "--check").returncode == 1


def test_only_the_default_folder_is_rewritten_freely(make, preset):
    base, path = make(f.gpt2()), preset("tokens: ['<a>']")
    for out in (None, "mine"):
        generate(path, base=make(f.llama()), out=out)
    generate(path, base=base)
    assert not Path("build/preset/tokenizer.model").exists()
    with pytest.raises(TokmigError, match="--force"):
        generate(path, base=base, out="mine")
    generate(path, base=base, out="mine", force=True)
    assert f.snapshot(Path("mine")) == f.snapshot(Path("build/preset"))
    with pytest.raises(TokmigError, match="cannot be the input or the base"):
        generate(path, base=base, out=base, force=True)


def test_a_tokenizer_stands_in_for_a_preset(make):
    lone_map = make({f.MAP: {"eos_token": "<e>", f.LIST: ["<a>"]}})
    out = generate(lone_map, base=make(f.generic({"model_max_length": 9}))).path
    assert f.ids_in(f.load(f"{out}/{f.CONFIG}")) == {"<a>": 260, "<e>": 261}
    assert f.load(f"{generate(out, targets=['legacy'], out='back').path}/{f.MAP}") == f.load(lone_map / f.MAP)


def test_a_processor_keeps_a_template_of_its_own(make, preset):
    own = {"chat_template.json": {"chat_template": "<image>"}}
    out = generate(preset("tokens: ['<new>']"), base=make(f.generic({"chat_template": "text"}, files=own))).path
    assert f.load(f"{out}/chat_template.json") == own["chat_template.json"]
    assert not Path(out, "chat_template.jinja").exists()


def test_every_role_id_that_the_model_states_follows_its_role(make, preset):
    files = {
        "config.json": {"vocab_size": 300, "image_token_index": 260, "sep_token_id": 7},
        "processor_config.json": {"image_token": "<old>"},
    }
    base = make(f.generic({f.EXTRA: {"image_token": "<old>"}}, added=["<old>"], files=files))
    out = generate(preset("roles: {image: '<new>'}"), base=base).path
    assert f.load(f"{out}/config.json") == {"vocab_size": 300, "image_token_index": 261, "sep_token_id": 7}
    assert f.load(f"{out}/processor_config.json") == {"image_token": "<new>"}


def test_an_eos_that_loses_its_role_still_stops_in_every_target(make, preset):
    out = generate(preset("extends: chatml"), base=make(f.gpt2(files=MODEL)), targets=["ollama"]).path
    assert Path(out, "Modelfile").read_text().count("<|endoftext|>") == 1


@pytest.mark.parametrize(
    ("text", "target", "words"),
    [("tokens: [user]", "unified", "`wrap`"), ("rename: {'[unused0]': '<x>'}", "legacy", "the base still has")],
)
def test_a_likely_slip_gets_a_note(text, target, words, make, preset):
    assert words in " ".join(generate(preset(text), base=make(f.bert()), targets=[target]).notes)


def test_what_force_removes_or_leaves_of_another_model_is_told(make, preset):
    out = make(f.gpt2(files=MODEL))
    notes = " ".join(generate(preset("extends: chatml"), base=make(f.llama()), out=out, force=True).notes)
    assert "this output: merges.txt" in notes and "config.json here is not from the base" in notes


def test_a_base_that_was_cloned_without_its_large_files_is_named_as_such(make, preset):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 5\n"
    with pytest.raises(TokmigError, match="git lfs pull"):
        generate("chatml", base=make(f.generic() | {f.TOKENIZER: pointer}))
    config = {f.DECODER: {"0": f.entry("<a>")}, "eos_token": "<a>"}
    result = generate(preset("roles: {pad: '<a>'}"), base=make(f.generic(config) | {f.TOKENIZER: pointer}))
    assert "git lfs pull" in result.notes[0]
