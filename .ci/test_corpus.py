"""tokmig on the real and constructed folders beside the checkout, with the judge that comes with them."""

import json
import shutil
import subprocess
from pathlib import Path

import jinja2
import pytest
from shared_folders import SHARED, copy_of

from migrator import check, extract, generate, migrate, show, verify
from migrator.formats.folder import Folder
from migrator.formats.names import is_vocabulary
from migrator.readers.tokenizer import Tokenizer
from tests import folders as f
from tests.conftest import _own_journal_and_directory, preset, real  # noqa: F401
from tests.oracle.loaders import NAMES
from tests.preset.samples import SAMPLES
from tests.release.test_generate import assert_a_release_is_the_same_everywhere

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
        return f.DECODER not in folder.config and has_vocabulary and not all(real.error(one, path) for one in NAMES)

    legacy = list(filter(is_legacy, results))
    migrated = [result for result in legacy if result.status == "migrated"]
    complete = [result for result in migrated if not result.unpinned]
    print(f"{name}: {len(legacy)} legacy folders load, {len(migrated)} migrated, {len(complete)} complete")
    assert len(migrated) >= 0.8 * len(legacy)
    assert name == "edge-cases" or len(complete) >= 0.8 * len(migrated)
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


def test_a_release_on_a_real_sentencepiece_only_llama(preset, real):  # noqa: F811
    base = SHARED / "corpus/tpu-vila1-5"
    assert not (base / f.TOKENIZER).exists()
    assert_a_release_is_the_same_everywhere(base, [1], [], preset, real)


def test_every_sound_folder_comes_back_over_its_own_base():
    unsound = ("vocabulary-missing", "file-unreadable")
    sound = [result.path for result in check(SHARED / "corpus", select=unsound) if not result.findings]
    for folder in sound:
        Path("p.yaml").write_text(extract(folder), "utf-8")
        assert verify(folder, generate("p.yaml", out=Path(folder).name).path).differences == [], folder
    print(f"{len(sound)} folders came back")


@pytest.mark.parametrize("name", SAMPLES)
def test_the_tests_samples_are_the_real_ones(name):
    file, contents, _ = SAMPLES[name]
    assert json.loads((SHARED / "samples" / name / file).read_bytes()) == contents


@pytest.mark.parametrize(
    ("name", "folder", "has_same_ids"),
    [
        ("llama3", "tpu-llama3-1", True),
        ("qwen", "tpu-qwen3", True),
        ("mistral", "tpu-mistral", True),
        ("gemma", "ortx-gemma", True),
        ("bert", "diffsynth-hunyuan-dit-tok", True),
        ("t5", "ortx-t5-small", True),
        ("whisper", "ortx-whisper-tiny", True),
        ("chatml", "tpu-qwen3", False),
        ("fim", "tpu-qwen3", False),
    ],
)
def test_a_family_preset_matches_a_real_config(name, folder, has_same_ids):
    ours, theirs = show(name).tokens, Tokenizer.of(Folder.at(str(SHARED / "corpus" / folder))).tokens
    assert ours.tokens.items() <= theirs.tokens.items() and ours.roles.items() <= theirs.roles.items()
    if has_same_ids:
        assert (ours.table, ours.roles, ours.listed) == (theirs.table, theirs.roles, theirs.listed)
    if "chat_template" in ours.settings:
        talk = [{"role": role, "content": f"{role} text"} for role in ("user", "assistant", "user")]
        context = {f"{role}_token": text for role, text in theirs.roles.items()}
        context |= {"messages": talk, "add_generation_prompt": True}
        environment = jinja2.Environment(trim_blocks=True, lstrip_blocks=True)
        prompts = [environment.from_string(one.settings["chat_template"]).render(context) for one in (ours, theirs)]
        assert prompts[0] == prompts[1]
