"""Installed outside the checkout, as users get it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests import folders as f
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
