import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import migrator
from tests import folders as f

HOSTILE = "\x1b]0;title\x07\x9b31m[red]\u202e\n::error::x"


def test_exit_codes(make, tokmig):
    old, new, faulty = make(f.generic()), make(f.generic({"eos_token": "he"})), make(f.generic({f.EXTRA: []}))
    for code, arguments in (
        (0, ["verify", old, old]),
        (1, ["verify", old, new]),
        (2, ["verify", old, "missing"]),
        (0, ["check", old]),
        (1, ["check", old, "--check"]),
        (1, ["check", faulty]),
        (0, ["check", faulty, "--ignore", "extra-special-list"]),
        (2, ["check", old, "--select", "no-such-rule"]),
        (1, ["rename", new, "<|endoftext|>", "<x>", "--check"]),
        (2, ["migrate", old, "--prefer", "6"]),
        (2, ["migrate", old, "--pr"]),
        (2, ["generate", "no-such-preset"]),
        (0, ["--version"]),
    ):
        assert tokmig(*arguments).returncode == code, arguments


@pytest.mark.parametrize(
    "arguments",
    [
        ["migrate", "m"],
        ["check", "m"],
        ["verify", "m", "m"],
        ["show", "m"],
        ["extract", "m"],
        ["generate", "m"],
        ["undo", "m"],
        ["show", "gone"],
    ],
    ids=" ".join,
)
def test_json_is_one_object_a_folder(arguments, make, tokmig):
    make(f.gpt2(), "m")
    result = json.loads(tokmig(*arguments, "--json").stdout)
    assert {"path", "status"} <= result.keys()
    assert all({"rule", "severity", "file", "message"} <= finding.keys() for finding in result.get("findings", ()))


def test_show_folds_ranges_and_names_each_source(make, tokmig):
    legacy = {f.MAP: {"pad_token": "<p>"}, f.ADDED: {f"<r{n}>": 260 + n for n in range(5)}}
    rows = [re.split(r"\s{2,}", line) for line in tokmig("show", make(f.gpt2(files=legacy))).stdout.splitlines()]
    assert ["eos", "259", "<|endoftext|>", "class default"] in rows and ["pad", "265", "<p>", f.MAP] in rows
    assert ["260-264", "<r<0..4>>", "normalized", f.ADDED] in rows
    assert "150019-150143  <|reserved_<150019..150143>|>" in tokmig("show", "agent-reserved").stdout


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([sys.executable, "-m", "migrator", *map(str, arguments)], stdout=theirs, stderr=theirs)
    os.close(theirs)
    output = b""
    try:
        while chunk := os.read(ours, 65536):
            output += chunk
    except OSError:  # how Linux says that the other end has closed
        pass
    process.wait()
    os.close(ours)
    return output.decode()


def test_token_text_cannot_drive_a_terminal(make):
    folder = make(f.generic({"eos_token": HOSTILE, "chat_template": "{{ 1 }}" + HOSTILE}), "a\x1b[2Jb")
    plain = make(f.generic())
    for arguments in (
        ["show"],
        ["extract"],
        ["migrate", "--diff"],
        ["check"],
        ["check", "--format=github"],
        ["verify", plain],
    ):
        output = re.sub(r"\x1b\[\d+m", "", on_a_terminal(*arguments, folder))
        assert "[red]" in output and all(line.isprintable() for line in output.split("\r\n")), arguments
        assert "\n::error::x" not in output


def test_a_long_batch_shows_progress_on_a_terminal(make, monkeypatch, capsys):
    from migrator.cli import batch

    for number in range(5):
        make(f.generic(), f"tree/{number}")
    monkeypatch.setattr(batch, "_BAR_AFTER_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(SystemExit):
        batch.run("migrate", ["tree"], migrator.migrate("tree"), print, check=False)
    assert "3/5" in capsys.readouterr().err


def test_github_annotations(make, tokmig):
    make(f.generic({f.EXTRA: []}), "a,b")
    line = tokmig("check", "a,b", "--format", "github").stdout.splitlines()[0]
    assert line.startswith("::error file=a%2Cb/tokenizer_config.json,title=extra-special-list::")


def test_the_pre_commit_hook_checks_each_folder_once(make, tokmig):
    (hook,) = YAML(typ="safe").load(Path(migrator.__file__).parent.with_name(".pre-commit-hooks.yaml"))
    make(f.generic({f.EXTRA: []}, files={"README.md": ""}), "m")
    staged = [name for name in f.snapshot(Path()) if re.search(hook["files"], name)]
    done = tokmig(*hook["entry"].split()[1:], *staged)
    assert len(staged) == 2 and done.returncode == 1 and done.stdout.count("extra-special-list") == 1


def test_shell_completion(tokmig):
    assert "_TOKMIG_COMPLETE" in tokmig("--show-completion", "zsh").stdout
    asked = {"_TOKMIG_COMPLETE": "complete_bash", "COMP_WORDS": "tokmig generate x --target te", "COMP_CWORD": "4"}
    assert tokmig(env=os.environ | asked).stdout == "tekken\n"


def test_help_and_a_plain_migration_load_no_heavy_library(make, tokmig):
    for arguments in (["--help"], ["migrate", make(f.gpt2())]):
        imported = tokmig(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "typer" in imported and not re.search(
            r"\| +(deepdiff|huggingface_hub|jinja2|ruamel|transformers|tokenizers|numpy)\b", imported
        )
