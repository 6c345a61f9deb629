import json
import os
import re
import subprocess

import pytest

from migrator import TokmigError, show
from tests import folders as f
from tests.cli.terminal import on_a_terminal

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


def test_help_and_a_plain_migration_load_no_heavy_library(make, tokmig):
    for arguments in (["--help"], ["migrate", make(f.gpt2())]):
        imported = tokmig(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "typer" in imported and not re.search(
            r"\| +(deepdiff|huggingface_hub|jinja2|ruamel|transformers|tokenizers|numpy|rich)\b", imported
        )


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize(
    "command", [["migrate"], ["check", "--fix"], ["rename", "<e>", "<\u00a0\u200b>"]], ids=" ".join
)
def test_a_piped_diff_gives_the_same_files_as_the_command(command, encoding, make, tokmig):
    files = f.generic(files={f.MAP: {"eos_token": "<e>", "pad_token": "<no\u00a0break\u00e9\u2028>"}})
    patched, written = make(files, "caf\u00e9 x"), make(files)
    before = f.snapshot(patched)
    tokmig(command[0], written, *command[1:])
    diff = tokmig(command[0], patched.name, *command[1:], "--diff", env=os.environ | {"PYTHONIOENCODING": encoding})
    subprocess.run(["patch", "-p0"], input=diff.stdout, text=True, check=True)
    assert f.snapshot(patched) == f.snapshot(written) != before


@pytest.mark.parametrize(
    "path", ["org/name", "hf:/org/name", "https://hub.example/org/name", "https://hub.example/org/name/tree/main"]
)
def test_another_spelling_of_a_hub_model_is_corrected(path):
    with pytest.raises(TokmigError, match=r"write hf://org/name$"):
        show(path)


def test_a_slip_in_a_local_path_is_not_taken_for_a_hub_model(make):
    make(f.generic(), "models/one")
    with pytest.raises(TokmigError, match=r"no such file or folder$"):
        show("models/on")


def test_part_of_a_rules_name_is_answered_with_the_rules_that_hold_it(make, tokmig):
    said = tokmig("check", make(f.generic()), "--select", "pad").stderr
    assert "Choose from: pad-equals-eos, pad-id-unusable, padding-side\n" in said


def test_fix_says_that_it_leaves_a_preset_alone(make, preset, tokmig):
    path = preset(f"base: {make(f.generic())}\nroles: {{eos: '<e>', pad: '<e>'}}")
    assert "`--fix` does not edit a preset" in tokmig("check", path, "--fix").stdout


def test_rename_to_the_same_name_tells_the_flag(make, tokmig):
    done = tokmig("rename", make(f.generic(added=["<a>"])), "<a>", "<a>", "--no-special")
    assert "`<a>` (260) is not special" in done.stdout


@pytest.mark.parametrize("name", ["model.safetensors", "pytorch_model-00001-of-00002.bin", "model.onnx"])
def test_weights_are_not_read_as_a_tokenizer(name, make):
    with pytest.raises(TokmigError, match=r"weights.*Name the folder"):
        show(make(f.generic() | {name: b"\x80\0\0\0"}) / name)


@pytest.mark.parametrize("command", ["show", "check"])
def test_a_likely_slip_in_a_preset_is_noted_before_it_is_generated(command, preset, tokmig):
    done = tokmig(command, preset("first_id: 0\ntokens:\n  - <a>,\n"))
    assert len(re.findall(r"note: .*preset.yaml:3.*`<a>,`", done.stdout + done.stderr)) == 1
