"""tokmig on the real and constructed folders beside the checkout, with the judge that comes with them."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from shared_folders import SHARED, copy_of

from migrator import migrate, show
from migrator.formats.folder import Folder
from migrator.formats.names import is_vocabulary
from tests import folders as f
from tests.conftest import _own_journal_and_directory, preset, real  # noqa: F401
from tests.oracle.loaders import NAMES
from tests.preset.samples import SAMPLES

SETS = ["corpus", "corpus-wide", "edge-cases"]


def judged(name, results, *loaders):
    """The judge's lines on the folders that were written to. The others are the same bytes."""
    before = Path("before")
    shutil.rmtree(before, ignore_errors=True)
    before.mkdir()
    for result in results:
        if result.files:
            (before / Path(result.path).name).symlink_to(SHARED / name / Path(result.path).name)
    command = [SHARED / "judge/compare", before, name, *(["--loaders", *loaders] if loaders else [])]
    done = subprocess.run(command, capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert " same" in done.stdout
    return [line.split("  ") for line in done.stdout.splitlines() if "  " in line]


@pytest.mark.parametrize("name", SETS)
def test_migration_harms_none_and_reaches_most(name, real):  # noqa: F811
    tree = copy_of(name)
    results = migrate(tree)
    assert "internal error" not in {result.cause for result in results}
    assert judged(name, results) == []
    assert [result.path for result in migrate(tree) if result.files] == []

    def is_legacy(result):
        path = SHARED / name / Path(result.path).name
        folder = Folder.at(str(path))
        has_vocabulary = any(is_vocabulary(file.name) and not file.is_pointer for file in folder.files.values())
        return has_vocabulary and not all(real.error(one, path) for one in NAMES) and f.DECODER not in folder.config

    legacy = list(filter(is_legacy, results))
    migrated = [result for result in legacy if result.status == "migrated"]
    complete = [result for result in migrated if not result.unpinned]
    print(f"{name}: {len(legacy)} legacy folders load, {len(migrated)} migrated, {len(complete)} complete")
    if name == "edge-cases":  # many are built so that no token can be pinned, and are left as they are
        assert sum(result.status in ("migrated", "unchanged") for result in legacy) >= 0.8 * len(legacy)
    else:
        assert len(migrated) >= 0.8 * len(legacy) and len(complete) >= 0.8 * len(migrated)
    assert all(result.notes or result.message for result in legacy if result not in complete)


@pytest.mark.parametrize(("prefer", "loader"), [(4, "4.57"), (5, "5.27")])
@pytest.mark.parametrize("name", SETS)
def test_prefer_settles_the_conflicts(name, prefer, loader):
    conflicts = [result.path for result in migrate(copy_of(name), check=True) if result.status == "conflict"]
    results = migrate(conflicts, prefer=prefer)
    assert {result.status for result in results} == {"migrated"}
    assert judged(name, results, loader) == []


@pytest.mark.parametrize("name", SETS)
def test_prune_changes_nothing_and_leaves_ollama_its_files(name):
    tree = copy_of(name)
    assert judged(name, migrate(tree, prune=True)) == []
    for model in (SHARED / name).glob("*/tokenizer.model"):
        assert {path.name for path in model.parent.iterdir()} <= {p.name for p in (tree / model.parent.name).iterdir()}


@pytest.mark.parametrize(
    ("folder", "broken", "working"),
    [("edge-cases/s1", "5.27", "4.57"), ("edge-cases/s4", "4.57", "5.27"), ("corpus/osrt-ostinato", "4.57", "5.27")],
)
def test_a_folder_that_crashes_one_generation_is_repaired(folder, broken, working, real):  # noqa: F811
    assert real.error(broken, SHARED / folder)
    migrate(SHARED / folder, out="after")
    for text in ["Hello world, 12 é\n\n  b", *(f"a {token} b" for token in list(show("after").tokens.tokens)[::7])]:
        assert real.encode(broken, "after", text) == real.encode(working, SHARED / folder, text)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_tests_samples_are_the_real_ones(name):
    file, contents, _ = SAMPLES[name]
    assert json.loads((SHARED / "samples" / name / file).read_bytes()) == contents
