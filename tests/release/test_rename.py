from pathlib import Path

import jinja2
import pytest

from migrator import TokmigError, check, generate, migrate, rename, undo
from migrator.edits.rename import renaming
from migrator.templating.token_text import renamed
from tests import folders as f
from tests.oracle.consumers import in_transformers
from tests.oracle.loaders import NAMES


def holders(folder, text):
    return [name for name, data in f.snapshot(folder).items() if text.encode() in data]


@pytest.mark.parametrize("special", [True, False])
@pytest.mark.parametrize(
    ("files", "old", "token_id"),
    [(f.bert(), "[unused0]", 1), (f.llama(user_defined_symbols=("<unused5>",)), "<unused5>", 3)],
    ids=["vocab.txt", "sentencepiece"],
)
def test_a_slot_inside_the_vocabulary(files, old, token_id, special, make, real):
    folder = make(files)
    length = real["4.57"].observe(folder)["length"]
    rename(folder, old, "<tool>", special=special)
    assert holders(folder, old) == []
    for name in NAMES:
        seen = real[name].observe(folder, ["<tool>"])
        assert token_id in seen["encoding"]["<tool>"] and seen["length"] == length, name
        assert ("<tool>" in seen["decoding"]["<tool>"][1]) == (special is False), name


def test_a_name_that_an_uncased_python_tokenizer_would_miss_gets_a_note(make, real):
    folder = make(f.bert())
    assert "use lower case" in rename(folder, "[unused0]", "<Tool>", special=False).notes[0]
    assert 1 in real.encode("4.57", folder, "<Tool>") and 1 not in real.encode("4.57-slow", folder, "<Tool>")


def test_a_role_that_only_the_class_names(make, real):
    template = "{{ '<|endoftext|>' }}<|endoftext|>"
    folder = make(
        f.gpt2(files={"chat_template.jinja": template, "generation_config.json": {"stop_strings": ["<|endoftext|>"]}})
    )
    before = f.snapshot(folder)
    rename(folder, "<|endoftext|>", "<end>")
    assert holders(folder, "endoftext") == []
    for name in NAMES:
        seen = real[name].observe(folder, ["<end>"])
        assert (seen["roles"]["eos"], seen["encoding"]["<end>"], seen["length"]) == ("<end>", [259], 260)
    undo(folder)
    assert f.snapshot(folder) == before


def test_a_token_of_the_post_processor(make, real):
    folder = make(f.bert())
    rename(folder, "[SEP]", "[END]")
    assert holders(folder, "[SEP]") == []
    assert [real.encode(name, folder, "a") for name in NAMES] == [[4, 7, 5]] * 5


def test_a_t5_sentinel(hub_model, real):
    folder = hub_model("google/flan-t5-small")
    rename(folder, "<extra_id_99>", "<x>")
    for name in NAMES:
        seen = real[name].observe(folder, ["<x><extra_id_0>"], vocabulary=False)
        assert (seen["encoding"]["<x><extra_id_0>"], seen["length"]) == ([32000, 32099, 1], 32100), name


def test_a_preset_renames_a_slot_and_sets_its_flags(make, preset, real):
    path = preset("rename:\n  '[unused<0..1>]': {token: ['<a>', '<b>'], special: false}")
    out = generate(path, base=make(f.bert())).path
    assert [real.encode(name, out, "<a><b>") for name in NAMES] == [[4, 1, 2, 5]] * 5


@pytest.mark.parametrize(
    ("old", "new", "special", "words"),
    [
        ("<|endoftext|>", "he", None, "already a token"),
        ("he", "<x>", None, "the merge `h e` depends on it"),
        ("z", "<x>", None, "ordinary token"),
        ("<|endoftxt|>", "<x>", None, "Did you mean `<|endoftext|>`?"),
        ("<|endoftext|>", "", None, "not empty"),
        ("<|endoftext|>", "<x>", False, "must be special"),
    ],
)
def test_an_unsafe_rename_is_refused(old, new, special, words, make):
    folder = make(f.gpt2())
    before = f.snapshot(folder)
    with pytest.raises(TokmigError) as caught:
        rename(folder, old, new, special=special)
    assert words in str(caught.value) and f.snapshot(folder) == before


@pytest.mark.parametrize("new", ["<n>", 'it\'s "so"', "{{ 1 + 1 }}", "a\\nb\n", " %}", "#}"])
def test_a_new_name_stays_text_in_the_template(new):
    template = """{# tag #}tag {{ "tag" ~ 'tag<tags>' ~ tag }}{% if "}}" %}tag{% endif %}"""
    printed = jinja2.Template(renamed(template, {"tag": new}, ["tag", "<tags>"])).render(tag="!")
    assert printed == f"{new} {new}{new}<tags>!{new}"


@pytest.mark.parametrize(
    ("old", "template"),
    [
        ("<|user|>", "{% for m in messages %}{{ '<|' + m.role + '|>' }}{% endfor %}"),
        ("user", "{% for m in messages %}{% if m.role == 'user' %}Q{% endif %}{% endfor %}"),
    ],
)
def test_a_rename_that_would_change_the_prompts_is_refused(old, template, make, preset):
    folder = make(f.generic({"chat_template": template}, added=[old]))
    with pytest.raises(TokmigError, match="chat template"):
        rename(folder, old, "<|human|>")
    out = generate(preset(f"rename: {{'{old}': '<|human|>'}}\nchat_template: '{{{{ 1 }}}}'"), base=folder).path
    assert holders(Path(out), "user") == []


def test_no_command_makes_a_config_beside_an_adapter(make):
    files = f.without(f.gpt2(files={"config.json": {"model_type": "gpt2"}, "adapter_config.json": {}}), f.CONFIG)
    folder = make(files)
    with pytest.raises(TokmigError, match="PEFT"):
        rename(folder, "<|endoftext|>", "<end>")
    assert check(folder, fix=True)[0].files == [] and not (folder / f.CONFIG).exists()


def test_versions_of_tokenizer_json_are_renamed_too(make, real):
    files = f.generic({"fast_tokenizer_files": ["tokenizer.4.0.0.json"]}, added=["<old>"])
    folder = make(files | {"tokenizer.4.0.0.json": files[f.TOKENIZER]})
    rename(folder, "<old>", "<new>")
    assert holders(folder, "<old>") == [] and real.encode("4.57", folder, "<new>") == [260]


def test_a_versioned_sentencepiece_model_is_renamed_too(make):
    files = f.llama(user_defined_symbols=("<unused5>",))
    folder = make(files | {"tokenizer.model.v3": files["tokenizer.model"]})
    rename(folder, "<unused5>", "<tool>")
    assert holders(folder, "<unused5>") == []


REPLY = {
    "start_anchor": "<|turn|>assistant",
    "fields": {"thinking": {"open_pattern": r"<\|think[|]>\s*", "close": ["<|think|>\n"]}, "content": {}},
}


@pytest.mark.parametrize("new", ["<|mind|>", "(a+b)"])
def test_a_reply_is_still_taken_apart(new, make):
    config = {"response_template": REPLY, "response_schema": {"x-regex": r"\<\|think\|\>(.*)"}}
    stops = {"generation_config.json": {"stop_strings": ["\n<|think|>"]}}
    folder = make(f.generic(config, ["<|turn|>", "<|think|>"], stops))
    rename(folder, "<|think|>", new)
    script = """import json, sys, transformers
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
print(json.dumps(tokenizer.parse_response(sys.argv[2], prefix="<|turn|>assistant")))"""
    parsed = in_transformers(script, folder, f"{new} hm{new}\nyes", release="5.27")
    assert (parsed["thinking"], parsed["content"]) == ("hm", "yes")
    assert holders(folder, "think|") == holders(folder, "think\\") == []


@pytest.mark.parametrize(
    "config",
    [
        {"chat_template": "{% if documents %}{{ '<|' + 'doc' + '|>' }}{% endif %}"},
        {"chat_template": "{% if rare %}{{ '<|do' ~ 'c|>' }}{% endif %}"},
        {"chat_template": "{% set kind = 'DOC' %}{% if rare %}<|{{ kind | lower }}|>{% endif %}"},
        {"chat_template": "{% if rare %}{{ '<|%s|>' % 'doc' }}{% endif %}"},
        {"chat_template": "{% if rare %}{{ '\\u003c|doc|>' }}{% endif %}"},
        {"response_template": {"start_anchor_pattern": r"<\|(?:doc|user)\|>"}},
    ],
)
def test_a_token_that_any_branch_builds_from_parts_is_refused(config, make):
    folder = make(f.generic(config, ["<|doc|>"]))
    with pytest.raises(TokmigError, match="from parts"):
        rename(folder, "<|doc|>", "<|source|>")


def test_a_template_that_builds_only_other_tokens_is_no_obstacle(make):
    template = "{% for m in messages %}<|{{ m.role }}|>{% endfor %}"
    folder = make(f.generic({"chat_template": template}, ["<|user|>", "<|reserved_7|>"]))
    assert rename(folder, "<|reserved_7|>", "<|source|>").status == "renamed"


def test_a_token_that_the_repositorys_own_code_spells_is_refused(make):
    code = {"tokenization_own.py": "from .marks import END", "marks.py": "END = '<end>'"}
    folder = make(f.generic({"auto_map": {"AutoTokenizer": [None, "tokenization_own.Own"]}}, ["<end>"], code))
    with pytest.raises(TokmigError, match=r"marks\.py"):
        rename(folder, "<end>", "<stop>")


def test_each_file_that_goes_out_of_date_gets_a_note(make):
    files = f.generic({"eos_token": "<|end|>"}, ["<|end|>"])
    folder = make(files | {"model.gguf": b"GGUF", "README.md": "Ends with <|end|>.", "NOTES.md": "Nothing."})
    made = Path(generate(folder, targets=["ollama", "markdown", "tiktoken"], out="made").path)
    f.write(folder, f.snapshot(made))
    f.write(folder / "onnx", files)
    notes = "\n".join(rename(folder, "<|end|>", "<|stop|>").notes)
    for words in ("--target ollama", "--target markdown", "--target tiktoken", "--onto", "README.md", "onnx"):
        assert words in notes
    assert "NOTES.md" not in notes and (folder / "model.gguf").read_bytes() == b"GGUF"


@pytest.mark.parametrize(
    "harm",
    [
        {"chat_template.jinja": b"other"},
        {"generation_config.json": b'{"eos_token_id": 1}'},
        {"merges.txt": b"#version: 0.2\n"},
        {"bpe.codes": b"other"},
    ],
    ids=lambda harm: next(iter(harm)),
)
def test_a_rename_may_change_nothing_but_the_name(harm, make, monkeypatch):
    more = {"chat_template.jinja": "x", "generation_config.json": {"eos_token_id": 259}, "bpe.codes": "a b"}
    folder, honest = make(f.gpt2(files=more)), renaming.renamed_file
    monkeypatch.setattr(renaming, "renamed_file", lambda file, *rest: harm.get(file.name) or honest(file, *rest))
    with pytest.raises(TokmigError, match="the proof failed"):
        rename(folder, "<|endoftext|>", "<end>")


BARE_BERT = f.without(f.bert(), f.TOKENIZER)


@pytest.mark.parametrize(
    ("files", "told"),
    [
        (BARE_BERT | {"vocab.txt": BARE_BERT["vocab.txt"].replace("\n", "\r")}, "vocab.txt: .*carriage returns.*--fix"),
        (BARE_BERT | {"vocab.txt": "version https://git-lfs.github.com/spec/v1\n"}, "vocab.txt: .*git lfs pull"),
        (f.without(BARE_BERT, "vocab.txt"), "cannot be looked up: there is no vocabulary"),
    ],
)
def test_a_vocabulary_that_cannot_be_read_is_named_as_the_cause(files, told, make):
    with pytest.raises(TokmigError, match=told):
        rename(make(files), "[unused0]", "<x>")


def test_the_advice_mends_a_token_that_only_some_classes_supply(make, real):
    folder = make(f.gpt2() | {"config.json": {"model_type": "llama"}})
    with pytest.raises(TokmigError, match="migrate --portable"):
        rename(folder, "<|endoftext|>", "<e>")
    migrate(folder, portable=True)
    rename(folder, "<|endoftext|>", "<e>")
    assert {real[name].observe(folder)["roles"]["eos"] for name in ("4.57", "5.0")} == {"<e>"}
