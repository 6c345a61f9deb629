import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from migrator import check, generate, limits, migrate, rename, undo
from migrator.writing.journal import Journal
from tests import folders as f


def test_undo_steps_back_one_command_at_a_time(make):
    folder = make(f.gpt2({"special_tokens_map_file": "/gone"}, files={f.MAP: {"pad_token": "<p>"}}))
    states = []
    for command in (
        lambda: migrate(folder, prune=True),
        lambda: check(folder, fix=True),
        lambda: rename(folder, "<p>", "<q>"),
    ):
        states.append(f.snapshot(folder))
        command()
    for state in reversed(states):
        assert undo(folder, check=True)[0].preview
        assert undo(folder)[0].status == "restored" and f.snapshot(folder) == state
    assert undo(folder)[0].status == "unchanged"


def test_undo_removes_created_files_and_folders(make, tmp_path):
    generate("chatml-small")
    for name in "ab":
        make(f.generic(), f"tree/deep/{name}")
    migrate("tree", out="copy")
    undo(["build", "copy"])
    assert os.listdir(tmp_path) == ["tree"]


def test_undo_keeps_to_the_path_that_it_is_given(make):
    one, other = make(f.generic(), "tree/a"), make(f.generic(), "tree/ab")
    migrate("tree")
    undo(one)
    assert f.DECODER not in f.load(one / f.CONFIG) and f.DECODER in f.load(other / f.CONFIG)


def test_a_file_edited_since_is_refused(make):
    folder = make(f.generic(added=["<a>"], files={f.MAP: {}}))
    migrate(folder, prune=True)
    edited = f.snapshot(f.write(folder, {f.CONFIG: "{}"}))
    assert "changed after tokmig wrote here" in undo(folder)[0].message and f.snapshot(folder) == edited


def test_a_record_of_format_1_is_undone_and_redone_and_a_later_format_is_refused(make):
    migrated = {f.CONFIG: b'{"migrated": true}', "vocab.txt": b"[PAD]\n"}
    folder, run = make(migrated), "01798896824605657404-3174"
    # As tokmig 0.1.0 wrote it for `migrate --prune`, but for the path and the hash.
    record = (
        f'{{"format": 1, "run": "{run}", "folder": {json.dumps(str(folder))}, "created_folders": [], "files": ['
        '{"name": "special_tokens_map.json", "size": 22, "mode": 416, "written_sha256": null}, '
        '{"name": "tokenizer_config.json", "size": 36, "mode": 420, "written_sha256": '
        f'"{hashlib.sha256(migrated[f.CONFIG]).hexdigest()}"}}]}}\n'
        '{"pad_token": "[PAD]"}{"tokenizer_class": "BertTokenizer"}'
    )
    f.write(Journal().home, {f"runs/{run}/060919019048b42765b74b1ed9113010": record})
    migrate(make(f.generic()))  # which measures a journal that has no tally yet
    assert undo(folder)[0].status == "restored" and (folder / f.MAP).stat().st_mode & 0o777 == 0o640
    assert f.snapshot(folder) == migrated | {
        f.CONFIG: b'{"tokenizer_class": "BertTokenizer"}',
        f.MAP: b'{"pad_token": "[PAD]"}',
    }
    assert undo(folder, redo=True)[0].status == "restored" and f.snapshot(folder) == migrated
    f.write(Journal().home, {"runs/2/key": record.replace('"format": 1', '"format": 3')})
    assert "Upgrade tokmig" in undo(folder)[0].message


def test_the_journal_keeps_within_its_bounds(make, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 100_000)
    folders = [make(f.generic({"large": "x" * 10_000}, added=["<a>"])) for _ in range(20)]
    for folder in folders:
        migrate(folder)
        assert sum(map(len, f.snapshot(Path(Journal().home)).values())) < 100_000
    oldest, *_, newest = undo(folders)
    assert newest.status == "restored" and oldest.failed and "no record" in oldest.message


def test_a_hub_cache_snapshot_is_refused_in_place(make, tmp_path):
    blobs = make(f.generic(), "models--org--name/blobs")
    snapshot = tmp_path / "models--org--name/snapshots/abc"
    snapshot.mkdir(parents=True)
    for blob in blobs.iterdir():
        (snapshot / blob.name).symlink_to(blob)
    before = f.snapshot(blobs)
    assert f"tokmig migrate {snapshot} --out DIR" in migrate(snapshot)[0].message
    assert migrate(snapshot, out="copy")[0].status == "migrated"
    assert f.snapshot(blobs) == before and (snapshot / f.CONFIG).is_symlink()


def test_nothing_is_written_through_a_link(make):
    target, folder = make(f.generic()), make(f.without(f.generic(), f.CONFIG))
    (folder / f.CONFIG).symlink_to(target / f.CONFIG)
    assert "never writes through" in migrate(folder)[0].message and f.DECODER not in f.load(target / f.CONFIG)


def test_redo_brings_back_the_only_copy(make):
    old = make(f.gpt2(files={f.MAP: {"pad_token": "<p>"}}))
    migrate(old, out="deep/model")
    copied = f.snapshot(Path("deep/model"))
    shutil.rmtree(old)
    (preview,) = undo("deep/model", check=True)
    assert preview.notes[0].startswith("would remove merges.txt, special_tokens_map.json, tokenizer.json")
    (result,) = undo("deep/model")
    assert result.message == "undo of `tokmig migrate --out deep/model`" and not Path("deep").exists()
    assert result.notes[0].endswith("`tokmig undo --redo deep/model` brings them back")
    assert undo("deep/model", redo=True, check=True)[0].preview and not Path("deep").exists()
    assert undo("deep/model", redo=True)[0].status == "restored" and f.snapshot(Path("deep/model")) == copied
    assert undo("deep/model", redo=True)[0].status == "unchanged"
    assert undo("deep/model")[0].status == "restored" and not Path("deep").exists()


def test_each_step_back_and_forth_names_its_command(make):
    folder = make(f.gpt2({"special_tokens_map_file": "/gone"}, files={f.MAP: {"pad_token": "<p>"}}))
    migrate(folder, prune=True)
    check(folder, fix=True)
    rename(folder, "<p>", "<q>")
    last, commands = f.snapshot(folder), ["migrate --prune", "check --fix", "rename"]
    assert [undo(folder)[0].message for _ in commands] == [f"undo of `tokmig {one}`" for one in commands[::-1]]
    assert [undo(folder, redo=True)[0].message for _ in commands] == [f"redo of `tokmig {one}`" for one in commands]
    assert f.snapshot(folder) == last


def test_an_earlier_command_is_not_undone_in_place_of_one_whose_output_is_gone(make):
    folder = make(f.generic())
    migrate(folder)
    migrated = f.snapshot(folder)
    generate("chatml-small")
    shutil.rmtree("build")
    (result,) = undo(".")
    assert f.snapshot(folder) == migrated and result.status == "unchanged"
    assert "`tokmig generate chatml-small` wrote here last" in result.notes[0]
    assert undo(".")[0].message == "undo of `tokmig migrate`"


@pytest.mark.parametrize("other", [f.bert(), {f.TOKENIZER: f.word_piece()[f.TOKENIZER]}], ids=["all", "vocabulary"])
def test_another_model_at_the_same_path_is_refused(other, make):
    folder = make(f.generic(files={f.MAP: {"eos_token": "<e>"}}))
    migrate(folder)
    assert migrate(folder, prune=True)[0].files == [f.MAP]
    before = f.snapshot(f.write(folder, other))
    (result,) = undo(folder)
    assert f.snapshot(folder) == before and "now another model" in result.message


def test_force_undoes_over_an_edit_and_redo_brings_the_edit_back(make):
    folder = make(f.generic())
    original = f.snapshot(folder)
    migrate(folder)
    edited = f.snapshot(f.write(folder, {f.CONFIG: "{}"}))
    assert undo(folder, force=True)[0].status == "restored" and f.snapshot(folder) == original
    assert undo(folder, redo=True)[0].status == "restored" and f.snapshot(folder) == edited


def test_many_small_commands_are_all_remembered(make):
    folders = [make(f.generic()) for _ in range(130)]
    for folder in folders:
        migrate(folder)
    assert {result.status for result in undo(folders)} == {"restored"}


@pytest.mark.parametrize(("old", "new", "given"), [("tree/a", "b", "b"), ("tree", "other", "other")])
def test_a_folder_is_followed_when_it_is_moved(old, new, given, make):
    before = f.snapshot(make(f.generic(), "tree/a"))
    migrate("tree")
    os.rename(old, new)
    (result,) = undo(given)
    assert result.status == "restored" and f.snapshot(Path(result.path)) == before


def test_a_folder_with_no_record_is_a_failure(make, tokmig):
    migrate(folder := make(f.generic()))
    done = tokmig("undo", shutil.copytree(folder, "copy"))
    assert done.returncode == 2 and "no record" in done.stderr


def test_an_unwritable_state_folder_is_named(make, tmp_path, monkeypatch, tokmig):
    (tmp_path / "state").write_text("a file, so that not even root can make a folder of it")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    before = f.snapshot(folder := make(f.generic()))
    for arguments in (["migrate", folder], ["generate", "chatml-small"]):
        done = tokmig(*arguments)
        assert done.returncode == 2 and f"{tmp_path}/state" in done.stderr and "XDG_STATE_HOME" in done.stderr
    assert f.snapshot(folder) == before and not Path("build").exists()
