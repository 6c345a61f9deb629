import gc
import json
import os
import sys

from migrator import check, migrate
from migrator.formats.folder import Folder
from migrator.locations.locate import locate
from tests import folders as f
from tests.oracle.consumers import last_json


def test_folders_are_found_by_their_files_at_any_depth(make, tmp_path):
    wanted = ["", "0_Transformer", "checkpoint-9", "old", "pipe/tokenizer_2"]
    for name in (*wanted, ".git/x", "env/lib/x"):
        make({"config.json": {}, "vocab.txt": "a\n"} if name == "old" else f.generic(), f"tree/{name}")
    make({"env/pyvenv.cfg": "", "notes/vocab.txt": "", "vae/config.json": {}}, "tree")
    (tmp_path / "tree/loop").symlink_to(tmp_path / "tree")
    assert [site.relative for site in locate("tree")] == wanted


def test_weights_are_never_opened(make):
    folder = make(f.generic())
    os.mkfifo(folder / "model.safetensors")  # opening it would hang
    assert migrate(folder, out="copy")[0].status == "migrated"


def test_a_path_in_a_config_is_never_opened(make, tmp_path):
    os.mkfifo(tmp_path / "outside")
    keys = dict.fromkeys(["tokenizer_file", "vocab_file", "special_tokens_map_file"], str(tmp_path / "outside"))
    assert migrate(make(f.gpt2(keys)))[0].status == "migrated"


def test_a_batch_does_all_it_can_in_a_stable_order(make, tokmig, tmp_path):
    for number in range(120):
        make(f.generic() | ({f.CONFIG: "{"} if number % 40 == 0 else {}), f"tree/{number:03}")
    make(f.generic({f.EXTRA: ["<a|b>"]}), "tree/conflict")
    assert (
        tokmig("migrate", "tree", "--check", "--jobs=1").stdout
        == tokmig("migrate", "tree", "--check", "--jobs=3").stdout
    )
    done = tokmig("migrate", "tree", "missing", "--json", "--jobs=2", "--report", "report.md")
    statuses = [json.loads(line)["status"] for line in done.stdout.splitlines()]
    assert done.returncode == 2 and statuses == (["failed"] + ["migrated"] * 39) * 3 + ["conflict", "failed"]
    assert "122 folders: 117 migrated, 4 failed, 1 conflict" in done.stderr
    assert "next: tokmig migrate tree missing --json --jobs=2 --report report.md --prefer 4" in done.stderr
    report = (tmp_path / "report.md").read_text()
    assert "| 3 | failed: unreadable file |" in report and r"\<a\|b\>" in report


KILLED_ON_SEVEN = """
import json, os, signal
from migrator.locations.batch import run_batch
from migrator.locations.location import Location
from migrator.results import Result

def job(site):
    if site.place == "7":
        os.kill(os.getpid(), signal.SIGKILL)
    return Result(site.place, "unchanged")

if __name__ == "__main__":
    results = run_batch(job, (Location(str(number), directory=".") for number in range(100)), 2)
    print(json.dumps([[result.path, result.failed] for result in results]))
"""


def test_a_folder_that_kills_its_worker_stops_no_other(preset):
    """In a process of its own, since the test runner's threads would rule out workers."""
    assert last_json(sys.executable, preset(KILLED_ON_SEVEN, "batch.py")) == [[str(n), n == 7] for n in range(100)]


def test_broken_folders_do_not_pile_up_in_memory(make):
    for number in range(3):
        make(f.generic() | {f.CONFIG: "{"}, f"tree/{number}")
    gc.disable()
    try:
        assert [result.status for result in check("tree")] == ["failed"] * 3
        assert not any(type(kept) is Folder and kept.place.startswith("tree/") for kept in gc.get_objects())
    finally:
        gc.enable()


def test_a_report_replaces_only_an_earlier_one(make, tokmig, tmp_path):
    make({"notes.md": "mine"} | f.generic(), "a")
    assert [tokmig("check", "a", "--report", "report.md").returncode for _ in range(2)] == [0, 0]
    assert tokmig("check", "a", "--report", "a/notes.md").returncode == 2
    assert (tmp_path / "a/notes.md").read_text() == "mine"


def test_a_map_named_like_a_vocabulary_stands_alone(make):
    folder = make({"vocab_special_map.json": {"eos_token": "<e>"}})
    assert migrate(folder / "vocab_special_map.json", first_id=10)[0].status == "migrated"
    assert f.ids_in(f.load(folder / f.CONFIG)) == {"<e>": 10}
