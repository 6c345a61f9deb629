"""What `migrate` says about readers that disagree."""

import json
import re
import shlex

import pytest

from tests import folders as f


@pytest.fixture
def tree(make):
    make(f.generic({f.DECODER: {}}), "my tree/fine")
    make({name: data for name, data in f.gpt2().items() if name != f.TOKENIZER}, "my tree/old")
    make({f.CONFIG: {"tokenizer_class": "LlamaTokenizer", f.DECODER: {}}}, "my tree/hollow")
    return "my tree"


@pytest.mark.parametrize("arguments", [["my tree"], ["my tree/old"], ["my tree", "--out", "copy"]], ids=" ".join)
def test_plain_migrate_counts_them_and_gives_a_command_that_mends_them(arguments, tree, tokmig):
    said = tokmig("migrate", *arguments).stderr
    line = re.search(r"(?: 1  where readers|^Readers) still disagree.*\(next: tokmig (.+)\)$", said, re.MULTILINE)
    assert "old: portable" in tokmig(*shlex.split(line[1])).stdout


def test_portable_gives_each_folders_verdict_and_counts_them(tree, tokmig):
    done = tokmig("migrate", tree, "--portable", "--report", "report.md")
    assert dict(re.findall(r"my tree/(\w+): ((?:not )?portable)", done.stdout)) == {
        "fine": "portable",
        "hollow": "not portable",
        "old": "portable",
    }
    assert "2  portable\n" in done.stderr and "1  not portable" in done.stderr
    with open("report.md") as report:
        assert "- `my tree/old`: migrated, portable" in report.read()


def test_json_says_false_too(tree, tokmig):
    lines = map(json.loads, tokmig("migrate", tree, "--portable", "--json").stdout.splitlines())
    assert [line["portable"] for line in lines] == [True, False, True]


def test_check_does_not_advise_a_migration_that_would_change_nothing(make, tokmig):
    """5.27 decodes a `normalized` special token in its own way, and no file can stop it."""
    normalizer = {"type": "Lowercase"}
    make(f.generic({"eos_token": "<E>"}, added=[f.entry("<E>", normalized=True)], normalizer=normalizer), "m")
    assert "not portable" in tokmig("migrate", "m", "--portable").stdout
    done = tokmig("check", "m")
    assert "loaders-disagree" in done.stdout and "--portable" not in done.stdout + done.stderr


def test_the_next_step_fits_the_paths_that_were_given(tree, tokmig):
    said = tokmig("migrate", tree, "copy", "--check").stderr
    assert "(next: the same command without --check or --diff)" in said
    assert "goes after --out" in said and "tokmig check copy" not in said


def test_prune_names_the_files_that_it_touches(make, tokmig):
    make(f.generic(files={f.MAP: {"eos_token": "<e>"}}), "m")
    assert tokmig("migrate", "m", "--prune").stdout.startswith(f"migrated m ({f.MAP} and {f.CONFIG})")
