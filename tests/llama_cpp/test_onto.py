"""`generate --onto`, and the script that the gguf target writes without it."""

import os
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from migrator import TokmigError, check, generate, show, verify
from migrator.errors import ProofError
from migrator.formats.gguf.values import Type, Value
from tests import folders as f
from tests import gguf_files as g
from tests.llama_cpp.test_compare import PLANTED
from tests.oracle import llama_cpp

OUT = Path("out/model.gguf")
RENAME = {"rename": {"<|slot|>": "<|done|>"}, "stop": ["<|done|>"]}


@pytest.fixture
def onto(make, preset):
    """Mends a file with a folder or a preset. Gives the keys that changed, and the notes."""

    def run(source, data=None, **options):
        path = make({"model.gguf": data or g.llama({"unknown_token_id": 0})}) / "model.gguf"
        source = source if isinstance(source, Path) else preset(source)
        result = generate(source, onto=path, out="out", force=True, **options)
        old, new = g.fields(path), g.fields(OUT)
        assert g.tensors(OUT) == g.tensors(path) and os.listdir("out") == ["model.gguf"]
        return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}, " ".join(result.notes)

    return run


@pytest.mark.parametrize("changes", [changes for changes, words in PLANTED if words not in ("id 300", "score of")])
def test_the_folder_mends_each_planted_fault(changes, make, onto):
    folder = make(g.folder())
    onto(folder, g.planted(make({"m.gguf": g.llama()}) / "m.gguf", changes))
    assert verify(folder, OUT).differences == []


@pytest.mark.parametrize("alignment", [None, 8, 1024])
@pytest.mark.parametrize("with_base", [False, True])
def test_only_the_keys_that_must_change_do(alignment, with_base, make, onto):
    data = g.llama({"unknown_token_id": 0, "general.license": "é"}, alignment=alignment)
    changed, _ = onto(RENAME, data, base=make(g.folder()) if with_base else None)
    assert set(changed) == {"tokens", "eot_token_id"} and changed["tokens"][311] == "<|done|>"
    assert llama_cpp.stop_ids(OUT) == [2, 311]


@pytest.mark.parametrize("source", ["preset", "preset with a base", "folder with no template"])
def test_a_kept_template_gets_the_new_name(source, make, onto):
    renaming = {"rename": {"<|turn|>": "<|go|>"}}
    if source == "folder with no template":
        renaming = make(g.folder({"chat_template": None}))
        (renaming / f.CONFIG).write_text((renaming / f.CONFIG).read_text().replace("<|turn|>", "<|go|>"))
    changed, _ = onto(renaming, base=make(g.folder()) if "base" in source else None)
    assert changed["tokenizer.chat_template"] == g.TEMPLATE.replace("<|turn|>", "<|go|>")


def test_new_tokens_take_unused_rows_and_are_matched_as_they_are_written(onto):
    tokens = ["<|é ▁x|>", {"token": "<|think|>", "special": False}]
    changed, notes = onto({"tokens": tokens}, g.byte_level(added={"[PAD260]": g.UNUSED, "[PAD261]": g.UNUSED}))
    assert changed["token_type"][260:] == [g.CONTROL, g.USER_DEFINED] and "may be untrained" in notes
    assert llama_cpp.tokenize(OUT, "<|é ▁x|><|think|>") == [260, 261]


def test_a_preset_can_make_a_control_token_user_defined(onto):
    changed, _ = onto({"tokens": [{"token": "<|slot|>", "special": False}]})
    assert list(changed) == ["token_type"] and changed["token_type"][311] == g.USER_DEFINED


def test_stop_tokens_past_the_usual_keys_still_stop(onto):
    stops = [f"<|stop{i}|>" for i in range(6)]
    data = g.llama({"eos_token_ids": [2]}, dict.fromkeys(["<|turn|>", "<|im_end|>", *stops], g.CONTROL))
    changed, notes = onto({"stop": stops}, data)
    assert llama_cpp.stop_ids(OUT) == [2, *range(311, 317)] and "no key can make llama.cpp stop at `<|stop5|>`" in notes
    assert changed["eos_token_ids"] == [2, *range(311, 318)]


def test_a_renamed_infill_slot_does_not_go_on_stopping(onto):
    onto({"rename": {"<reponame>": "<|tool|>"}}, g.byte_level(added={"<reponame>": g.CONTROL}))
    assert llama_cpp.stop_ids(OUT) == [259]


def test_named_templates_replace_all_the_old_ones(onto):
    data = g.llama({"unknown_token_id": 0, "tokenizer.chat_template.rag": "x", "tokenizer.chat_templates": ["rag"]})
    changed, notes = onto({"chat_template": {"default": "{{ 1 }}", "tool_use": "{{ 2 }}"}}, data)
    suffixes = {key.removeprefix("tokenizer.chat_template"): value for key, value in changed.items()}
    assert suffixes == {"": "{{ 1 }}", ".tool_use": "{{ 2 }}", ".rag": None, "s": ["tool_use"]} and "`rag`" in notes


def test_automatic_bos_and_roles_follow_the_preset(onto):
    changed, notes = onto({"roles": {"pad": "<|slot|>"}, "config": {"add_bos_token": False}})
    assert changed == {"padding_token_id": 311, "add_bos_token": False}
    assert notes == "pad is now `<|slot|>` bos is no longer added to each text"


def test_word_piece_keeps_its_own_spelling_and_has_no_stop_tokens(make, onto):
    folder = make(f.bert(files={"config.json": {"model_type": "bert", "eos_token_id": 2}}))
    texts = (folder / "vocab.txt").read_text().split()
    types = [g.CONTROL if text.isupper() else g.NORMAL for text in texts]
    spelt = [text if text.isupper() else text[2:] if "##" in text else f"▁{text}" for text in texts]
    roles = {"bos_token_id": 4, "eos_token_id": 5, "seperator_token_id": 5, "unknown_token_id": 3, "mask_token_id": 6}
    data = g.build({"model": "bert", "tokens": spelt, "token_type": types, "padding_token_id": 0} | roles)
    assert onto(folder, data) == ({}, "the file needs no change") and verify(folder, OUT).differences == []
    onto({"rename": {"[unused0]": "[NEW]"}}, data, base=folder)
    assert llama_cpp.tokenize(OUT, "hello [NEW]") == [4, texts.index("hello"), 1, 5]


def test_a_source_with_stop_tokens_and_no_eos_gives_the_file_its_eos(make, onto):
    folder = make(f.generic(added=["<|endoftext|>", "<|e|>"], files={"generation_config.json": {"eos_token_id": 260}}))
    changed, _ = onto(folder, g.byte_level({"eos_token_id": None}, {"<|e|>": g.CONTROL}))
    assert changed == {"eos_token_id": 260}


@pytest.mark.parametrize(("source", "rows"), [({"remove": ["<note>"]}, 312), ({"tokens": ["<|new|>"]}, 320)])
def test_the_list_is_cut_or_filled_to_the_rows(source, rows, onto):
    changed, _ = onto(source, g.llama(fillers=0, rows=rows))
    assert {len(changed[key]) for key in ("tokens", "token_type", "scores")} == {changed["llama.vocab_size"]} == {rows}
    assert llama_cpp.loads(OUT)


def test_bytes_that_are_no_text_are_kept(make, preset):
    path = make({"model.gguf": g.llama().replace(b"<note>", b"<n\xff\xfee>")}) / "model.gguf"
    generate(preset(RENAME), onto=path, out="out")
    assert b"<n\xff\xfee>" in OUT.read_bytes()


@pytest.mark.parametrize(
    ("source", "data", "words"),
    [
        (f.gpt2(), g.llama(), "another vocabulary: id 0 is `!`"),
        (f.gpt2(), g.byte_level({"merges": ["Ġ a"]}), "its merges"),
        (f.gpt2(), g.byte_level(added={"ab": g.NORMAL}), "id 260 is nothing there and `ab` here"),
        (f.gpt2(added=["<|endoftext|>", "<x>"]), g.byte_level(added={"ab": g.NORMAL}), "another vocabulary"),
        ({"p.yaml": {"first_id": 100, "tokens": ["<x>"]}}, g.byte_level(), "another vocabulary"),
        (g.folder(), g.llama(added={}, fillers=2), "313 tokens, but this model has 312 embedding rows"),
        ({"p.yaml": {"tokens": ["<x>"]}}, g.byte_level(), "none for `<x>`"),
        ({"p.yaml": {"chat_template": "{% if %}"}}, g.llama(), "line 1"),
        ({"p.yaml": {"first_id": 311, "tokens": ["<note>"]}}, g.llama(), "`<note>` more than once"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_source_that_does_not_fit_is_refused(source, data, words, make, onto):
    with pytest.raises(TokmigError) as caught:
        onto(make(source) / "p.yaml" if "p.yaml" in source else make(source), data)
    assert words in str(caught.value) and not os.path.exists("out")


@pytest.mark.parametrize(
    "slip",
    [
        {"tokenizer.ggml.pre": Value.of(Type.STRING, "qwen2")},
        {"llama.context_length": None},
        {"tokenizer.ggml.eot_token_id": None},
        {"tokenizer.ggml.token_type": Value.array_of(Type.INT32, [1] * 316)},
    ],
    ids=lambda slip: next(iter(slip)),
)
def test_the_proof_catches_a_wrong_header(slip, onto, monkeypatch):
    monkeypatch.setattr("migrator.edits.gguf.roles.flag_changes", lambda *_: slip)
    with pytest.raises(ProofError):
        onto(RENAME)


@pytest.mark.parametrize("force", [False, True])
def test_the_file_is_never_changed_in_place(force, make, preset):
    folder = make({"model.gguf": g.llama()})
    with pytest.raises(TokmigError, match="would replace this input"):
        generate(preset(RENAME), onto=folder / "model.gguf", out=folder, force=force)
    assert f.snapshot(folder) == {"model.gguf": g.llama()}


def test_a_split_model_is_read_and_mended_from_any_part(make, preset):
    whole, parts = make({"m.gguf": g.llama()}), make({"notes.txt": ""})
    options = ("--split-max-tensors", 6, "--no-tensor-first-split")
    assert llama_cpp.run("llama-gguf-split", *options, whole / "m.gguf", parts / "m").returncode == 0
    first, middle, last = sorted(parts.glob("*.gguf"))
    assert [(result.path, result.status) for result in check(parts)] == [(str(first), "clean")]
    assert show(last).tokens == show(whole).tokens
    with pytest.raises(TokmigError, match="316 embedding rows"):
        generate(preset({"tokens": ["x<0..3>"]}), onto=first, out="out")

    generate(preset(RENAME), onto=middle, out="out")
    assert Path("out", last.name).read_bytes() == last.read_bytes() and llama_cpp.loads(Path("out", first.name))
    assert llama_cpp.stop_ids(Path("out", first.name)) == [2, 311]

    last.unlink()
    assert last.name in check(first)[0].findings[0].message
    with pytest.raises(TokmigError, match="lacks"):
        generate(preset(RENAME), onto=first, out="other")
    first.unlink()
    with pytest.raises(TokmigError, match=first.name):
        show(middle)


MEASURED = """
import sys
from migrator import check, generate, show
show(sys.argv[1]), check(sys.argv[1]), generate(sys.argv[2], onto=sys.argv[1], out="out")
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_large_file_is_streamed(make, preset):
    """TOKMIG_TEST_GGUF_GIGABYTES sets the size."""
    size = int(float(os.environ.get("TOKMIG_TEST_GGUF_GIGABYTES", "0.4")) * 2**30)
    last_shape = b"blk.0.ffn_norm.weight" + struct.pack("<I", 1)
    data = g.llama().replace(last_shape + struct.pack("<Q", g.WIDTH), last_shape + struct.pack("<Q", size // 4))
    path = make({"model.gguf": data}) / "model.gguf"
    os.truncate(path, len(data) + size)
    done = subprocess.run([sys.executable, "-c", MEASURED, path, preset(RENAME)], capture_output=True, check=True)
    written = OUT.stat().st_size
    path.unlink(), OUT.unlink()
    print(f"peak memory: {int(done.stdout) // 1024} MB")
    assert written > size and int(done.stdout) < 200 * 1024


def run_script(source, make, **options):
    notes = " ".join(generate(source, targets=["gguf"], out="script", **options).notes)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    command = ["sh", "script/gguf_new_metadata.sh", make({"m.gguf": g.llama()}) / "m.gguf", "new.gguf"]
    return subprocess.run(command, env=os.environ | {"PATH": path}, capture_output=True, text=True), notes


def test_the_script_carries_templates_and_survives_a_rename(make, preset):
    templates = {"default": "[{{ messages[0]['content'] }}] $(x) \"é\"\n", "rag": "{{ documents }}"}
    done, notes = run_script(preset(RENAME | {"chat_template": templates}), make, base=make(g.folder()))
    assert done.returncode == 0 and "old name of `<|done|>`" in notes and "--onto" in notes
    new = g.fields("new.gguf")
    assert (new["tokenizer.chat_template"], new["tokenizer.chat_template.rag"]) == tuple(templates.values())
    assert new["eot_token_id"] == 311


def test_the_script_says_what_to_do_about_a_token_that_the_file_lacks(make, preset):
    done, _ = run_script(preset({"roles": {"eos": "<|new|>"}}), make, base=make(g.folder()))
    assert done.returncode and "--onto" in done.stderr and not os.path.exists("new.gguf")
