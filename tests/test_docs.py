"""The docs' examples run, and their tables match the code."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from migrator import resources, targets
from migrator.commands.listing import listing
from migrator.preset.ranges import Pattern
from migrator.preset.schema import Entry, Preset, json_schema
from migrator.readers.transformers.families import VERIFIED

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


def section(page, heading):
    return PAGES[page].partition(f"## {heading}\n")[2].partition("\n## ")[0]


def rows(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if line.startswith("| `")]


def rule_rows(text):
    return [row for table in text.split("| Rule | Severity |")[1:] for row in rows(table.partition("\n\n")[0])]


def shell(command):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "env": os.environ | {"PATH": path}}
    done = subprocess.run(command, shell=True, text=True, **options)
    assert done.returncode == 0, (command, done.stdout)
    return done.stdout.splitlines()


# The tutorial needs PyTorch, and has a test of its own.
WITH_EXAMPLES = [
    page for page, text in PAGES.items() if re.search("```(console|python)", text) and page != "tutorial.md"
]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_the_examples_run(page):
    """A file's block names it on its first line. Each line shown after a command starts a line of its output."""
    shutil.copytree(ROOT / "examples", "examples")
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGES[page], re.DOTALL):
        if language in ("yaml", "jinja"):
            Path(block.split()[1]).write_text(block, "utf-8")
        elif language == "python":
            exec(block, {})
        for command, *shown in map(str.splitlines, block.split("$ ")[1:] if language == "console" else ()):
            output = shell(command)
            assert [line for line in shown if not any(real.startswith(line) for real in output)] == [], output


def test_the_readmes_commands_run():
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "examples", "models")
    commands = re.findall(
        r"(?:^|\.venv/bin/)(tokmig (?:migrate|check|generate|rename|verify|undo) .*)", PAGES["README.md"], re.M
    )
    assert len(commands) == 8 and all(map(shell, commands))


def test_the_rules_page_matches_the_registry():
    registry = [[f"`{row['name']}`", row["severity"], row["fix"], row["summary"]] for row in listing("rules")]
    assert sorted(row[:4] for text in PAGES.values() for row in rule_rows(text)) == sorted(registry)


def test_every_key_target_and_preset_is_documented():
    def named_in(text):
        return {name for row in rows(text) for name in re.findall("`(.+?)`", row[0])}

    assert named_in(section("presets.md", "Keys")) == set(Preset.__struct_fields__)
    assert named_in(section("presets.md", "Token entries")) == set(Entry.__struct_fields__)
    assert named_in(section("presets.md", "Built-in presets")) == set(resources.presets())
    assert named_in(PAGES["targets.md"].partition("\n## ")[0]) == set(targets.NAMES)


def test_every_class_is_listed_as_tested_or_not():
    lists = re.findall(r"(?:these|only):(.*?)\.", section("migration.md", "Classes"), re.DOTALL)
    tested, untested = ({f"{name}Tokenizer" for name in re.findall(r"\w+", one)} for one in lists)
    shipped = json.loads((ROOT / "migrator/readers/transformers/measured/classes.json").read_bytes())
    assert tested == VERIFIED - {"TokenizersBackend", "PreTrainedTokenizer"}
    assert untested == {name.removesuffix("Fast") for name in shipped} - VERIFIED


def test_the_range_examples_expand_as_shown():
    examples = rows(section("presets.md", "Ranges"))
    assert examples and all(list(Pattern(text.strip("`"))) == re.findall("`(.+?)`", made) for text, made in examples)


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "docs/preset.schema.json").read_bytes()) == json_schema()


def test_links_lead_somewhere():
    for page, text in PAGES.items():
        for link in re.findall(r"\]\((?!https:)([^)#]+)", text):
            assert (ROOT / ("" if page == "README.md" else "docs") / link).exists(), (page, link)
