"""Parsing, help and completion, with the oldest typer that tokmig accepts and with the newest."""

import os
import shlex
import subprocess
import sys

import pytest

from tests import folders as f
from tests.cli.oldest import ROOT, python_with_oldest

COMMANDS = ["check", "migrate", "generate", "verify", "show", "rename", "extract", "undo", "list", "schema"]


@pytest.fixture(scope="module", params=["oldest", "newest"])
def python(request):
    return sys.executable if request.param == "newest" else python_with_oldest()


@pytest.fixture
def shell(python, tmp_path):
    """Runs a bash script that has `tokmig` on its path."""
    program = f.write(tmp_path / "bin", {"tokmig": f'#!/bin/sh\nexec {shlex.quote(python)} -m migrator "$@"\n'})
    (program / "tokmig").chmod(0o755)
    settings = {"PATH": f"{program}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": str(ROOT), "HOME": str(tmp_path)}

    def run(script, code=0):
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=os.environ | settings)
        assert done.returncode == code and "could not handle" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    return run


def test_help(shell):
    listed = shell("tokmig -h").partition("Commands:\n")[2]
    assert [line.split()[0] for line in listed.splitlines()] == COMMANDS and "..." not in listed
    helps = shell(f"set -e; for command in {' '.join(COMMANDS)}; do tokmig $command --help; done")
    assert helps.count("Usage: tokmig") == len(COMMANDS) and "--portable" in helps


def test_each_kind_of_option(shell, make):
    make(f.generic({f.EXTRA: []}, added=["<|endoftext|>"]), "m")
    assert "extra-special-list" not in shell("tokmig check m --ignore own-code,extra-special-list --ignore double-bos")
    assert "would migrate m" in shell("tokmig migrate m --prefer 4 --jobs 1 --check", code=1)
    assert "--prefer" in shell("tokmig migrate m --prefer 6", code=2)
    assert "--jobs" in shell("tokmig check m --jobs 0", code=2)
    assert '"special": false' in shell("tokmig rename m '<|endoftext|>' '<x>' --no-special --dry-run")
    assert "hf://a/b" in shell("HF_HUB_OFFLINE=1 tokmig show hf://a/b", code=2)
    assert "no such file" in shell("tokmig check $'not\\xffutf8'", code=2)
    assert shell("tokmig --version").startswith("tokmig 0.")


def test_completion(shell, tmp_path):
    def offered(*words):
        ask = f"COMP_WORDS=(tokmig {' '.join(words)}); COMP_CWORD={len(words)}; _tokmig_completion tokmig"
        return shell(f'eval "$(tokmig --show-completion bash)"; {ask}; echo "${{COMPREPLY[@]}}"').split()

    assert offered("mig") == ["migrate"] and offered("migrate", "--port") == ["--portable"]
    assert offered("generate", "x", "--target", "te") == ["tekken"]
    assert offered("check", "x", "--select", "pad-eq") == ["pad-equals-eos"]
    assert "#compdef tokmig" in shell("tokmig --show-completion zsh")
    shell("tokmig --install-completion fish")
    assert (tmp_path / ".config/fish/completions/tokmig.fish").exists()
