"""The hook, run as pre-commit runs it: its entry, with the staged files that match its pattern."""

import re

import pytest
from ruamel.yaml import YAML

from tests import folders as f
from tests.cli.oldest import ROOT

(HOOK,) = YAML(typ="safe").load(ROOT / ".pre-commit-hooks.yaml")
BESIDE = {
    "config.json": {},
    "generation_config.json": {},
    "additional_chat_templates/rag.jinja": "{{ 1 }}",
    "tokenization_x.py": "",
    "model.safetensors": b"\2\0\0\0\0\0\0\0{}",
}


@pytest.fixture
def commit(tokmig):
    def run(*staged):
        matching = [name for name in staged if re.search(HOOK["files"], name)]
        assert matching, "the hook is skipped"
        return tokmig(*HOOK["entry"].split()[1:], *matching)

    return run


@pytest.mark.parametrize("name", [*BESIDE, f.CONFIG, "vocab.json", "merges.txt"])
def test_any_file_that_bears_on_a_tokenizer_runs_the_hook(name, make, commit):
    make(f.gpt2({f.EXTRA: []}, files=BESIDE), "m")
    done = commit(f"m/{name}")
    assert done.returncode == 1 and "extra-special-list" in done.stdout


@pytest.mark.parametrize("name", ["tokenizer.model", "tokenizer.model.v3", "source.spm", "bpe.codes", "qwen.tiktoken"])
def test_the_pattern_has_every_kind_of_vocabulary(name):
    assert re.search(HOOK["files"], f"m/{name}")


def test_each_folder_is_checked_once_and_not_the_tree_below_it(make, commit):
    make(f.generic({f.EXTRA: []}), ".")
    make(f.generic({f.EXTRA: []}), "unchanged")
    assert commit(f.CONFIG, f.TOKENIZER).stdout.count(": extra-special-list:") == 1


def test_files_of_no_tokenizer_pass(make, commit):
    make({"app/config.json": "{ // a comment", "vae/config.json": {}, "notes/vocab.txt": "a", "package.json": {}}, ".")
    done = commit("app/config.json", "vae/config.json", "notes/vocab.txt", "package.json")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
