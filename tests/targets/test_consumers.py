"""Each target's output, fed to its real consumer."""

import base64
import io
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import gguf
import pytest
import sentencepiece
import tiktoken
from markdown_it import MarkdownIt
from mistral_common.tokens.tokenizers.tekken import Tekkenizer

from migrator import TokmigError, generate
from tests import folders as f
from tests.oracle.specimens import SENTENCES

AWKWARD = ["<\"q\",'r'>", "<$(x)`y`|{{z}}>", "<é\\|*_*>"]
PRESET = {
    "first_id": 0,
    "roles": {"unk": "<unk>", "bos": "<s>", "eos": "</s>", "pad": "</s>", "fim_prefix": AWKWARD[1]},
    "tokens": ["<unk>", "<s>", "<c>", "</s>", *AWKWARD, {"token": "<think>", "special": False}, "<late>"],
    "stop": [AWKWARD[0]],
}
IDS = {text: i for i, text in enumerate(["<unk>", "<s>", "<c>", "</s>", *AWKWARD, "<think>", "<late>"])}


@pytest.fixture
def output(preset):
    return lambda target, **changes: Path(generate(preset(PRESET | changes), targets=[target]).path)


def test_tiktoken(output):
    table = runpy.run_path(str(output("tiktoken", first_id=256) / "special_tokens.py"))["SPECIAL_TOKENS"]
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding("test", pat_str=r".", mergeable_ranks=ranks, special_tokens=table)
    assert encoding.encode("".join(IDS), allowed_special="all") == [256 + i for i in IDS.values()]


@pytest.mark.parametrize("roles", [PRESET["roles"], {"pad": "<c>"}])
def test_the_sentencepiece_trainer(roles, output):
    arguments, model = f.load(output("sentencepiece", roles=roles) / "sentencepiece_args.json"), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES), model_writer=model, vocab_size=42, minloglevel=3, **arguments
    )
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    assert {text: processor.piece_to_id(text) for text in IDS} == IDS
    assert processor.eos_id() == IDS.get(roles.get("eos"), -1)
    assert IDS["<think>"] in processor.encode("a<think>b")


def test_mistral_common_keeps_its_ordinary_ids(output):
    table = f.load(output("tekken") / "tekken_special_tokens.json")
    vocab = [{"rank": i, "token_bytes": base64.b64encode(bytes([i])).decode(), "token_str": None} for i in range(256)]
    sizes = {"num_vocab_tokens": 256, "default_vocab_size": 1256, "default_num_special_tokens": 1000}
    config = {"pattern": ".", "version": "v13"} | sizes | table.get("config", {})
    Path("tekken.json").write_text(json.dumps(table | {"vocab": vocab, "config": config}))
    tokenizer = Tekkenizer.from_file("tekken.json")
    assert {text: tokenizer.get_special_token(text) for text in IDS} == IDS
    assert tokenizer.encode("\0", bos=True, eos=True) == [IDS["<s>"], 1000, IDS["</s>"]]


def test_tekken_refuses_more_special_tokens_than_the_base_has_room_for(make, preset):
    model = {"type": "BPE", "vocab": {"<s>": 0, "a": 1}, "merges": []}
    files = {
        f.TOKENIZER: f.tokenizer_json(model, ["<s>"]),
        "tekken.json": {"config": {"default_num_special_tokens": 1}},
    }
    with pytest.raises(TokmigError, match="room for 1 special"):
        generate(preset("tokens: [a]"), base=make(f.generic(files=files)), targets=["tekken"])


def test_gguf_new_metadata(output):
    out = output("gguf")
    tokens = f.load(out / "gguf_metadata.json")["tokens"]
    writer = gguf.GGUFWriter("in.gguf", "llama")
    writer.add_token_list([token["text"] for token in tokens])
    writer.add_token_types([token["type"] for token in tokens])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    subprocess.run(
        ["sh", out / "gguf_new_metadata.sh", "in.gguf", "out.gguf", "--force"],
        check=True,
        env=os.environ | {"PATH": path},
    )
    fields = gguf.GGUFReader("out.gguf").fields
    written = {key: field.contents() for key, field in fields.items() if key.endswith("_token_id")}
    wanted = {"unknown": 0, "bos": 1, "eos": 3, "padding": 3, "eot": 4, "fim_pre": 5}
    assert written == f.load(out / "gguf_metadata.json")["metadata"]
    assert written == {f"tokenizer.ggml.{name}_token_id": token_id for name, token_id in wanted.items()}
    kinds = [gguf.TokenType(kind).name for kind in fields["tokenizer.ggml.token_type"].contents()]
    assert kinds == ["UNKNOWN", *["CONTROL"] * 6, "USER_DEFINED", "CONTROL"]


def test_gguf_finds_a_releases_roles_and_added_tokens(make, preset):
    out = generate(preset("roles: {eos: '<e>'}"), base=make(f.gpt2())).path
    assert gguf.SpecialVocab(out).special_token_ids["eos"] == 260
    out = generate(preset("roles: {eos: '<e>'}"), base=make(f.llama())).path
    assert gguf.vocab.SentencePieceVocab(Path(out)).added_tokens_list == ["<e>"]


def test_ollama(output):
    lines = (output("ollama") / "Modelfile").read_text().splitlines()[1:]
    assert lines == ['PARAMETER stop "</s>"', f'PARAMETER stop """{AWKWARD[0]}"""']


def test_markdown_shows_each_token_as_text(output):
    parsed = MarkdownIt("gfm-like", {"linkify": False}).parse(
        (output("markdown") / "special_tokens.md").read_text("utf-8")
    )
    cells = [token.children for token in parsed if token.type == "inline"][5::4]
    assert ["".join(child.content for child in cell) for cell in cells] == list(IDS)
    assert {child.type for cell in cells for child in cell} <= {"text", "code_inline"}


@pytest.mark.parametrize(
    ("target", "file", "loaders"),
    [("unified", f.CONFIG, ["4.57", "5.27"]), ("v5", f.CONFIG, ["5.27"]), ("legacy", f.MAP, ["4.57"])],
)
def test_transformers(target, file, loaders, output, make, real):
    written = f.load(output(target, first_id=260, config={"tokenizer_class": f.GENERIC}) / file)
    added = [f.entry(text, special=text != "<think>") for text in IDS] if target != "unified" else ()
    folder = make(f.generic(added=added) | {file: written})
    for name in loaders:
        assert real.encode(name, folder, "".join(IDS)) == [260 + i for i in IDS.values()]
        assert real[name].observe(folder)["roles"]["eos"] == "</s>"


@pytest.mark.parametrize(
    ("target", "changes", "words"),
    [
        ("tiktoken", {"tokens": ["<a>", "<a>b"], "stop": []}, "may match the shorter"),
        ("sentencepiece", {"first_id": 9}, "the trainer would give"),
        ("tekken", {"first_id": 9}, "special tokens come first"),
        ("ollama", {"roles": {"eos": 'a"""b'}}, "cannot spell"),
    ],
)
def test_a_target_refuses_a_wrong_result(target, changes, words, output):
    with pytest.raises(TokmigError, match=words):
        output(target, **changes)


def test_a_target_that_needs_ids_says_so(preset):
    with pytest.raises(TokmigError, match=r"needs ids.*first_id"):
        generate(preset("tokens: [a]"))


def test_a_users_template_gets_the_documented_context(preset):
    source = "{{ name }} {{ roles.eos.id }} {{ length }} {{ tokens[7] | tojson }} "
    source += "{{ stop[0] | python }} {{ tokens[5].content }}\n"
    out = generate(preset(PRESET), templates=[preset(source, "ids.txt.j2")]).path
    token = {"id": 7, **f.entry("<think>", special=False), "listed": False, "roles": []}
    assert f.snapshot(Path(out)) == {
        "ids.txt": f"preset 3 9 {json.dumps(token)} {AWKWARD[0]!r} {AWKWARD[1]}\n".encode()
    }


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("\n{{ nope }}", "t.j2:2: 'nope' is undefined"),
        ("{{ name.__class__.__mro__ }}", "unsafe"),
        ("{% include 'preset.yaml' %}", "include"),
    ],
)
def test_a_users_template_is_sandboxed(source, words, preset):
    with pytest.raises(TokmigError, match=words):
        generate(preset(PRESET), templates=[preset(source, "t.j2")])
