import hashlib
import json
import os
from pathlib import Path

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
    folder = make(f.generic(files={f.MAP: {}}))
    migrate(folder, prune=True)
    edited = f.snapshot(f.write(folder, {f.CONFIG: "{}"}))
    assert "changed after tokmig wrote here" in undo(folder)[0].message and f.snapshot(folder) == edited


def test_a_record_of_format_1_is_restored_and_a_later_format_is_refused(make):
    folder = make({"changed": b"new", "created": b"new"})
    written = hashlib.sha256(b"new").hexdigest()
    files = [
        {"name": "changed", "size": 3, "mode": 0o600, "written_sha256": written},
        {"name": "created", "size": None, "mode": None, "written_sha256": written},
        {"name": "removed", "size": 4, "mode": 0o644, "written_sha256": None},
    ]
    header = {"format": 1, "run": "1", "folder": str(folder), "created_folders": [], "files": files}
    f.write(Journal().home, {"runs/1/key": json.dumps(header) + "\noldgone"})
    undo(folder)
    assert f.snapshot(folder) == {"changed": b"old", "removed": b"gone"}
    f.write(Journal().home, {"runs/2/key": json.dumps(header | {"format": 3}) + "\n"})
    assert "Upgrade tokmig" in undo(folder)[0].message


def test_the_journal_keeps_within_its_bounds(make, monkeypatch):
    monkeypatch.setattr(limits, "JOURNAL_BYTES", 100_000)
    folders = [make(f.generic({"large": "x" * 10_000})) for _ in range(20)]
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
