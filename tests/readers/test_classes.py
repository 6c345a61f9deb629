"""Folders of classes that number tokens in ways of their own, and of classes that tokmig does not know."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from sentencepiece.sentencepiece_model_pb2 import ModelProto

import migrator
from migrator import check, migrate, show
from migrator.formats.folder import Folder
from migrator.readers.transformers import classes
from migrator.readers.transformers.environments import environment
from migrator.readers.transformers.versions import LOADERS, REFERENCES
from tests import folders as f
from tests.oracle.prediction import TEXTS, mispredicted
from tests.oracle.specimens import class_files
from tests.random_folders import vocabulary_files

ROOT = Path(migrator.__file__).parent.parent
OWN_CODE = {"tokenizer_class": "Mine", "auto_map": {"AutoTokenizer": ["tokenization_mine.Mine", None]}}


def assert_shown_ids_are_real(folder, real, loader="4.57"):
    real_ids = {row[0]: int(token_id) for token_id, row in real[loader].observe(folder)["tokens"].items()}
    assert dict(show(folder).tokens.ids) == real_ids


def test_pegasus_puts_its_fillers_before_the_pieces(make, real):
    pieces = f.piece_model("unigram", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    folder = make({"spiece.model": pieces, f.CONFIG: {"tokenizer_class": "PegasusTokenizer"}})
    assert_shown_ids_are_real(folder, real)
    assert show(folder).tokens.ids["<unk>"] == 105 and check(folder)[0].status != "errors"


def test_marian_gets_the_ids_that_vocab_json_states(make, real):
    files = class_files(
        ["source.spm", "target.spm", "vocab.json"], ["</s>", "<unk>", "<pad>"], f.piece_model("unigram")
    )
    folder = make(files | {f.CONFIG: {"tokenizer_class": "MarianTokenizer"}})
    changes = real.watch(folder)
    migrate(folder)
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"</s>": 0, "<unk>": 1, "<pad>": 2} and changes() == {}


def test_bert_japanese_needs_no_sentencepiece_model(make, real):
    folder = make(f.without(f.bert({"tokenizer_class": "BertJapaneseTokenizer"}), f.TOKENIZER))
    assert_shown_ids_are_real(folder, real)
    assert migrate(folder)[0].proved == ["4.44", "4.57", "4.57-slow", "5.0", "5.27"]


@pytest.mark.parametrize(
    "name, settings",
    [
        ("LlamaTokenizer", {}),
        ("T5Tokenizer", {"extra_ids": 0}),
        ("T5Tokenizer", {"extra_ids": 0, "add_prefix_space": False}),
        ("RemBertTokenizer", {}),
        ("CodeGenTokenizer", {"add_bos_token": True}),
        ("WhisperTokenizer", {"eos_token": "<new>"}),
        ("BertTokenizer", {"sep_token": "<new>"}),
    ],
)
def test_a_conversion_beside_tokenizer_json_goes_by_the_rust_constructor(name, settings, make, real):
    files, _ = vocabulary_files(name, classes.named(name, REFERENCES[4]), lambda usual: ["<a>"])
    folder = make(files | {f.CONFIG: {"tokenizer_class": name, "tokenizer_file": None, **settings}})
    for loader in LOADERS[:2]:
        seen = real[loader.name].observe(folder, TEXTS, vocabulary=False, agreement=True)
        assert mispredicted(Folder.at(str(folder)), loader, seen) == {}


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
@pytest.mark.parametrize(
    "stated",
    [{"3": "<a>"}, {"3": "<a>", "20": "<b>"}, {"3": "<v>", "4": "<u>"}, {"3": "<v>"}, {"2": "<a>"}, {"400": "<a>"}],
    ids=str,
)
def test_the_generic_class_lays_stated_tokens_over_the_pieces(kind, stated, make, real):
    decoder = {token_id: f.entry(text, normalized=True) for token_id, text in stated.items()}
    model = f.piece_model(kind, user_defined_symbols=("<u>", "<v>"))
    folder = make({"tokenizer.model": model, f.CONFIG: {"tokenizer_class": f.GENERIC, f.DECODER: decoder}})
    seen = real["5.27"].observe(folder, [*TEXTS, "a<u>b <v>"], vocabulary=False, agreement=True)
    assert mispredicted(Folder.at(str(folder)), REFERENCES[5], seen) == {}


def test_migration_changes_nothing_for_a_loader_that_gets_no_vocabulary(make, real):
    files = {"sentencepiece.bpe.model": f.piece_model("unigram"), f.CONFIG: {"tokenizer_class": "XGLMTokenizer"}}
    folder = make(files | {f.MAP: {f.LIST: ["<a>"], "mask_token": f.map_object("<m>", lstrip=True)}})
    before = [real[name].observe(folder, TEXTS) for name in ("5.0", "5.27")]
    assert migrate(folder)[0].status == "migrated" and all(seen["length"] < 20 for seen in before)
    assert [real[name].observe(folder, TEXTS) for name in ("5.0", "5.27")] == before


def test_a_hollow_reading_is_never_the_one_preferred(make, real):
    files = {"sentencepiece.bpe.model": f.piece_model("unigram"), f.CONFIG: {"tokenizer_class": "XGLMTokenizer"}}
    folder = make(files | {f.ADDED: {"<a>": 45}, f.MAP: {f.LIST: ["<a>"]}})
    changes = real.watch(folder, ["4.44", "4.57", "4.57-slow"])
    assert migrate(folder)[0].status == "conflict"
    assert migrate(folder, prefer=5)[0].status == "migrated" and changes() == {}


def test_wav2vec2_lets_plain_text_replace_an_object(make, real):
    config = {"tokenizer_class": "Wav2Vec2CTCTokenizer", f.LIST: [f.typed("<a>", lstrip=True)]}
    folder = make(class_files(["vocab.json"], ["<unk>"], None) | {f.CONFIG: config, f.MAP: {f.LIST: ["<a>"]}})
    seen = real["4.57"].observe(folder, TEXTS, vocabulary=False, agreement=True)
    assert mispredicted(Folder.at(str(folder)), REFERENCES[4], seen) == {}


@pytest.mark.parametrize(
    "config",
    [
        {"tokenizer_class": "PLBartTokenizer", f.LIST: []},
        {"tokenizer_class": "GPTSw3Tokenizer", "mask_token": "<m>", f.EXTRA: ["<m>"]},
    ],
    ids=["a pin that is dropped still cuts text", "listing a role puts spaces around it"],
)
def test_migration_heeds_what_no_table_shows(config, make, real):
    pieces = f.piece_model("unigram")
    folder = make({"sentencepiece.bpe.model": pieces, "spiece.model": pieces, f.CONFIG: config})
    changes = real.watch(folder)
    migrate(folder)
    assert changes() == {}


def test_a_token_of_white_space_beside_one_that_strips_is_not_portable(make):
    files = class_files(["vocab.txt"], ["<cls>", "<pad>", "<eos>", "<unk>", "<mask>"], None)
    config = {"tokenizer_class": "EsmTokenizer", f.DECODER: {"4": f.entry("<mask>", rstrip=True)}}
    assert migrate(make(files | {f.CONFIG: config}), portable=True)[0].portable
    config[f.DECODER]["35"] = f.entry("\n", special=False)
    assert not migrate(make(files | {f.CONFIG: config}), portable=True)[0].portable


def test_own_code_gets_no_guessed_id_and_no_empty_decoder(make):
    folder = make(f.llama(OWN_CODE))
    (result,) = migrate(folder)
    assert (result.status, f.DECODER in f.load(folder / f.CONFIG)) == ("unchanged", False)
    assert "does not know how Mine numbers tokens" in result.notes[0] and show(folder).tokens.ids == {}


def test_own_code_gets_the_ids_that_any_file_states(make):
    roles = {"eos_token": "<|endoftext|>", "pad_token": "<p>", "bos_token": "<new>"}
    folder = make(f.without(f.gpt2(OWN_CODE | roles, files={f.ADDED: {"<p>": 260}}), f.TOKENIZER))
    assert migrate(folder)[0].unpinned == ["<new>"]
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"<|endoftext|>": 259, "<p>": 260} == show(folder).tokens.ids


def test_a_sentencepiece_model_needs_no_trainer_spec(make, real):
    model = ModelProto.FromString(f.piece_model("unigram"))
    model.ClearField("trainer_spec")
    assert_shown_ids_are_real(make(f.llama() | {"tokenizer.model": model.SerializeToString()}), real)


@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "mpt", "attn_config": {"attn_type": "grouped_query_attention"}},
        {"model_type": "llama", "hidden_size": "large"},
        {"model_type": "mine", "rope_theta": 1.0, "rope_scaling": {"rope_type": "yarn", "factor": 2.0}},
    ],
    ids=lambda config: config["model_type"],
)
def test_nothing_is_proved_for_a_loader_that_refuses_config_json(config, make, real):
    folder = make(f.gpt2(files={"config.json": config}))
    assert real.error("5.27", folder) and not real.error("5.0", folder)
    assert migrate(folder)[0].proved == ["4.44", "4.57", "4.57-slow", "5.0"]


def test_each_role_of_a_models_own_does_not_cost_a_trial(make, monkeypatch):
    from migrator.edits.migrate import search

    trials, read_all = [], search.read_all
    monkeypatch.setattr(search, "read_all", lambda *arguments: trials.append(1) or read_all(*arguments))
    migrate(make(f.generic({f.EXTRA: {f"r{i}_token": f"<r{i}>" for i in range(60)}, f.LIST: ["<a>"]})))
    assert 0 < len(trials) < 60


@pytest.mark.parametrize("protobuf", ["4.25.8", "5.29.5", "6.33.0"])
def test_sentencepiece_models_are_read_beside_an_older_protobuf(protobuf, make):
    if protobuf.startswith("4") and sys.version_info >= (3, 13):
        pytest.skip("protobuf 4 was never built for this Python")
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    python = environment(f"protobuf-{protobuf}", [*needed, f"protobuf=={protobuf}"])
    folder = make(f.llama(user_defined_symbols=("<old>",)))
    done = subprocess.run([python, "-m", "migrator", "rename", folder, "<old>", "<new>"], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "<new>" in f.pieces_of((folder / "tokenizer.model").read_bytes())
