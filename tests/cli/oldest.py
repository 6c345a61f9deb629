"""An environment with the oldest typer and huggingface_hub that tokmig accepts."""

import hashlib
import tomllib
from pathlib import Path

import migrator
from migrator.readers.transformers.environments import environment

ROOT = Path(migrator.__file__).parent.parent


def python_with_oldest():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    packages = [
        line.replace(">=", "==").partition(",")[0] if line.startswith(("typer", "huggingface")) else line
        for line in needed
    ]
    return environment(f"oldest-{hashlib.sha256(str(packages).encode()).hexdigest()[:8]}", packages)
