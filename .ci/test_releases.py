"""Releases on the real folders beside the checkout, with the judge that comes with them."""

import re
import subprocess
from pathlib import Path

import pytest
from shared_folders import SHARED

from migrator import TokmigError, check, extract, generate, show, verify
from migrator.formats.folder import Folder
from migrator.readers.tokenizer import Tokenizer
from migrator.templating.sandbox import render_chats
from tests import folders as f
from tests.conftest import _own_journal_and_directory, preset, real  # noqa: F401
from tests.release.test_generate import assert_a_release_is_the_same_everywhere


@pytest.mark.parametrize("name", ["corpus", "corpus-wide"])
def test_chatml_on_each_folder_is_portable_or_names_its_obstacle(name):
    results, refused = {}, []
    for base in sorted(path for path in (SHARED / name).iterdir() if path.is_dir()):
        try:
            results[base.name] = generate("chatml", base=base, out=Path("releases", base.name))
        except TokmigError:
            refused.append(base.name)
    judged = subprocess.run([SHARED / "judge/agree", "releases"], capture_output=True, text=True)
    print(judged.stdout, judged.stderr, f"{name}: {len(results)} releases, {len(refused)} refused")
    loadable, portable = map(int, re.search(r"of (\d+) folders.* (\d+) are portable", judged.stdout).groups())
    disagreeing = {line.split("  ")[0] for line in judged.stdout.splitlines() if "  " in line}
    assert [folder for folder in disagreeing if results[folder].portable is not False] == []
    assert all("not portable" in " ".join(results[folder].notes) for folder in disagreeing)
    assert portable >= 0.8 * loadable
    Path("refused").mkdir()
    for folder in refused:
        Path("refused", folder).symlink_to(SHARED / name / folder)
    judged = subprocess.run([SHARED / "judge/agree", "refused"], capture_output=True, text=True)
    assert "of 0 folders" in judged.stdout, "a base that loads was refused"


def test_a_release_on_a_real_sentencepiece_only_llama(preset, real):  # noqa: F811
    base = SHARED / "corpus/tpu-vila1-5"
    assert not (base / f.TOKENIZER).exists()
    assert_a_release_is_the_same_everywhere(base, [1], [], preset, real)


def test_every_sound_folder_comes_back_over_its_own_base():
    unsound = ("vocabulary-missing", "file-unreadable")
    sound = [result.path for result in check(SHARED / "corpus", select=unsound) if not result.findings]
    assert len(sound) >= 50
    for folder in sound:
        Path("p.yaml").write_text(extract(folder), "utf-8")
        assert verify(folder, generate("p.yaml", out=Path(folder).name).path).differences == [], folder
    print(f"{len(sound)} folders came back")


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
        (built_in,), (original,) = (render_chats(one.settings["chat_template"], [context]) for one in (ours, theirs))
        assert built_in.text == original.text
