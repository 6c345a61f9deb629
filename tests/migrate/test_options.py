"""--vocab, --first-id, --prune, --out, --check and --diff."""

import subprocess

import pytest

from migrator import TokmigError, migrate
from tests import folders as f

LONE_MAP = {f.LIST: ["<a>", "<|endoftext|>"], "pad_token": "<p>", "bos_token": "<b>"}
WITH_LEGACY = {f.MAP: {"eos_token": "<x>"}, f.ADDED: {"<x>": 260}}


@pytest.mark.parametrize("more", [{}, {f.TOKENIZER: "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"}])
def test_unknown_ids_are_never_guessed(more, make):
    (result,) = migrate(make({f.MAP: LONE_MAP} | more))
    assert result.status == "failed" and "--vocab" in result.message and "--first-id" in result.message


def test_a_pointer_may_hide_added_tokens_even_if_the_named_ones_have_ids(make):
    files = f.gpt2({"bos_token": None, "eos_token": None, "unk_token": None}, files=WITH_LEGACY)
    (result,) = migrate(make(files | {f.TOKENIZER: "version https://git-lfs.github.com/spec/v1\n"}))
    assert result.cause == "ids unknown"


def test_first_id_numbers_in_the_order_that_loaders_append(make):
    folder = make({f.MAP: LONE_MAP})
    migrate(folder / f.MAP, first_id=100)
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"<b>": 100, "<p>": 101, "<a>": 102, "<|endoftext|>": 103}


@pytest.mark.parametrize("name", ["", f.TOKENIZER, "vocab.json"])
def test_vocab_gives_the_ids_that_a_loader_would(name, make, real):
    source, folder = make(f.generic(files={"vocab.json": f.byte_bpe()["vocab.json"]})), make({f.MAP: LONE_MAP})
    migrate(folder, vocab=source / name)
    ids = f.ids_in(f.load(folder / f.CONFIG))
    assert list(ids.values()) == real.encode("4.57", make(f.generic(files={f.MAP: LONE_MAP})), "".join(ids))
    assert len(ids) == 4 and sorted(path.name for path in folder.iterdir()) == [f.MAP, f.CONFIG]


def test_vocab_pieces_are_numbered_by_the_folders_class(make):
    model = make({"any name": f.piece_model("unigram")}) / "any name"
    folder = make({f.CONFIG: {"tokenizer_class": "XLMRobertaTokenizer"}, f.MAP: {"unk_token": "<unk>"}})
    migrate(folder, vocab=model)
    assert f.ids_in(f.load(folder / f.CONFIG))["<unk>"] == 3


def test_a_lone_file_is_told_by_its_content(make):
    folder = make({"old.txt": LONE_MAP})
    assert migrate(folder / "old.txt", first_id=0)[0].files == [f.CONFIG]
    f.write(folder, {"old.txt": {"eos_token": "<other>"}})
    assert "would replace it" in migrate(folder / "old.txt", first_id=0)[0].message


def test_prune_removes_what_no_consumer_reads(make, real):
    folder = make(f.generic(added=["<x>"], files=WITH_LEGACY))
    changes = real.watch(folder)
    migrate(folder, prune=True)
    assert list(f.snapshot(folder)) == [f.TOKENIZER, f.CONFIG] and changes() == {}


@pytest.mark.parametrize(
    ("files", "kept", "reason"),
    [
        (f.llama(files={f.ADDED: {"<x>": 310}}), [f.MAP, f.ADDED], "Ollama"),
        (f.without(f.gpt2(files={f.ADDED: {"<x>": 260}}), f.TOKENIZER), [f.ADDED], "llama.cpp"),
        (f.bert(files={f.MAP: {}, "model.onnx": b""}), [f.MAP], "fastembed"),
        (f.generic({f.DECODER: {}}, files={f.ADDED: {"<x>": 260}}), [f.ADDED], "alone records `<x>`"),
    ],
)
def test_prune_keeps_what_a_consumer_needs_and_says_why(files, kept, reason, make):
    folder = make(files)
    (result,) = migrate(folder, prune=True)
    assert all((folder / name).exists() for name in kept)
    assert sum(reason in note for note in result.notes) == len(kept)


def test_out_mirrors_the_tree_without_weights(make, tmp_path):
    make(f.gpt2(files={"model.safetensors": b"w", "config.json": {}}), "tree/a/b")
    make(f.generic({f.LIST: ["<a>"]}, files={f.MAP: {f.LIST: ["<b>"]}}), "tree/conflict")
    before = f.snapshot(tmp_path / "tree")
    for _ in range(2):
        assert [r.status for r in migrate("tree", out="tree/new")] == ["migrated", "conflict"]
    copied = f.snapshot(tmp_path / "tree/new")
    assert copied.keys() == before.keys() - {"a/b/model.safetensors"}
    assert [name for name in copied if copied[name] != before[name]] == [f"a/b/{f.CONFIG}"]
    assert before.items() <= f.snapshot(tmp_path / "tree").items()


def test_out_never_mixes_with_another_tokenizer_or_follows_a_link(make, tmp_path):
    make(f.generic(), "tree/a")
    assert "would mix" in migrate("tree/a", out=make(f.bert()))[0].message
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a").symlink_to(make({"x": ""}, "elsewhere"))
    assert "leads outside" in migrate("tree", out="out")[0].message
    with pytest.raises(TokmigError, match="would all be copied"):
        migrate(["tree/a", "other/a"], out="out")


def test_check_and_diff_write_nothing_and_the_diff_applies(make, tokmig, tmp_path):
    folder = make(f.gpt2(), "model")
    before = f.snapshot(folder)
    assert tokmig("migrate", "model", "--check").returncode == 1
    diff = tokmig("migrate", "model", "--diff")
    assert diff.returncode == 0 and f.snapshot(folder) == before
    subprocess.run(["git", "apply", "-p0"], input=diff.stdout, text=True, check=True, cwd=tmp_path)
    assert tokmig("migrate", "model", "--check").returncode == 0


def test_out_replaces_another_tokenizer_only_by_force(make):
    source, other = make(f.generic(added=["<a>"])), make(f.generic(added=["<b>"]))
    before = f.snapshot(other)
    for check in (True, False):
        assert "--force" in migrate(source, out=other, check=check)[0].message
    assert f.snapshot(other) == before
    assert migrate(source, out=other, force=True)[0].status == "migrated"
    assert f.ids_in(f.load(other / f.CONFIG)) == {"<a>": 260}


def test_a_conflict_that_was_copied_can_be_settled_into_the_same_folder(make):
    source = make(f.generic({f.EXTRA: ["<a|b>"]}))
    assert [migrate(source, out="copy", prefer=prefer)[0].status for prefer in (None, 5)] == ["conflict", "migrated"]


def test_first_id_is_refused_where_the_model_has_other_ids(make):
    folder = make({f.MAP: LONE_MAP, "config.json": {"bos_token_id": 0}})
    assert "config.json says 0" in migrate(folder, first_id=100)[0].message
    assert migrate(folder, first_id=0)[0].status == "migrated"


def test_a_folder_with_no_vocabulary_is_not_passed_in_silence(make):
    (result,) = migrate(make({f.CONFIG: {"tokenizer_class": f.GENERIC, f.DECODER: f.decoder(5, "<a>")}}))
    assert result.status == "unchanged" and "there is no vocabulary" in result.notes[0]


def test_a_diff_of_a_tree_is_alone_on_standard_output_and_applies(make, tokmig, tmp_path):
    migrate(make(f.gpt2(), "tree/done"))
    make(f.gpt2(), "tree/to do")
    diff = tokmig("migrate", "tree", "--dry-run").stdout
    assert diff.startswith("--- ")
    subprocess.run(["patch", "-p0"], input=diff, text=True, check=True)
    assert f.snapshot(tmp_path / "tree/to do") == f.snapshot(tmp_path / "tree/done")
