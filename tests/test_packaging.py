"""Installed outside the checkout, as users get it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from migrator.readers.transformers.environments import python_for
from tests import folders as f
from tests.oracle.loaders import require
from tests.preset.samples import SAMPLES

ROOT = Path(__file__).parent.parent


def run(*command):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_tokmig_has_its_presets_and_needs_no_transformers(source, tmp_path):
    project, uv = tmp_path / "project", find_uv_bin()
    for name in ("migrator", "presets", "templates"):
        shutil.copytree(ROOT / name, project / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, project)
    if source == "wheel":
        run(uv, "build", "--python", sys.executable, project, "--out-dir", "dist")
        (package,) = Path("dist").glob("*.whl")
    else:
        for step in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a"],
        ):
            run("git", "-C", project, *step)
        package = f"git+{project.as_uri()}"
    run(uv, "venv", "--python", sys.executable, "env")
    run(uv, "pip", "install", "--python", "env", package)
    shutil.rmtree(project)

    run("env/bin/tokmig", "generate", "chatml-small", "--target", "unified,markdown")
    assert f.load(f"build/chatml-small/{f.CONFIG}") == SAMPLES["chatml-small"][1]
    assert "no base" in run("env/bin/tokmig", "check", "qwen")
    assert list(Path("env").rglob("migrator/py.typed"))
    assert "transformers" not in run(uv, "pip", "list", "--python", "env")


_IDS = "import sys, transformers as t; print(t.AutoTokenizer.from_pretrained(sys.argv[1])(sys.argv[2]).input_ids)"


@pytest.mark.parametrize("version", ["4.44", "4.57", "5.27"])
def test_the_wheel_does_its_main_job_beside_transformers(version, make, real):
    require(version)
    uv, text = find_uv_bin(), "hello  the world<|x|>"
    folder = make(f.llama(files={f.MAP: {f.LIST: ["<|x|>"]}}))
    ids = real.encode("4.57", folder, text)
    run(uv, "build", "--wheel", "--python", sys.executable, ROOT, "--out-dir", "dist")
    run(uv, "venv", "--python", python_for(version), "env")
    run(uv, "pip", "install", "--python", "env", *Path("dist").glob("*.whl"), f"transformers=={version}.*")

    assert ": portable" in run("env/bin/tokmig", "migrate", folder, "--portable")
    assert json.loads(run("env/bin/python", "-c", _IDS, folder, text)) == ids
    run("env/bin/tokmig", "generate", "chatml", "--base", folder, "--out", "release")
    assert ": portable" in run("env/bin/tokmig", "check", "release")
