"""Environments that hold a real transformers release, made on demand with uv."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import platformdirs
from filelock import FileLock

from migrator.errors import TokmigError
from migrator.readers.transformers.versions import LOADERS


def python_for(loader: str, extras: tuple[str, ...] = ()) -> str:
    """The interpreter for a release such as `4.57`, or `loader` itself if it is the path of one.

    With `extras`, it is that of a separate environment which has these packages too.
    """
    version = re.fullmatch(r"(\d+\.\d+)(\.\d+)?(-slow)?", loader)
    if not version:
        if found := shutil.which(loader):
            return os.path.abspath(found)
        raise TokmigError("this is neither a transformers release nor a Python", loader, "Try `--loader 4.57`")
    supported = {known.series: known.version for known in LOADERS}
    release = version[1] + version[2] if version[2] else supported.get(version[1], f"{version[1]}.*")
    packages = [f"transformers=={release}", "sentencepiece", "protobuf", "jinja2", "tiktoken", *extras]
    # Before 4.45, transformers needs a `tokenizers` that was never built for Python 3.13.
    is_too_new = sys.version_info >= (3, 13) and tuple(map(int, version[1].split("."))) < (4, 45)
    name = "-".join(["transformers", release.removesuffix(".*"), *extras])
    return environment(name, packages, ">=3.11,<3.13" if is_too_new else "")


def environment(name: str, packages: list[str], python_version: str = "") -> str:
    """The interpreter of a cached environment that holds `packages`. uv finds or fetches `python_version`."""
    home = Path(platformdirs.user_cache_dir("tokmig"), name)
    python = str(home / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
    with FileLock(f"{home}.lock"):  # another run may be setting it up
        if (home / "ready").exists() and os.path.exists(python):
            return python
        print(f"Setting up {name} in {home}", file=sys.stderr)
        shutil.rmtree(home, ignore_errors=True)
        try:
            _uv("venv", "--python", python_version or sys.executable, str(home))
            _uv("pip", "install", "--compile-bytecode", "--python", python, *packages)
        except TokmigError:
            shutil.rmtree(home, ignore_errors=True)
            raise
        (home / "ready").touch()
    return python


def _uv(*arguments: str) -> None:
    uv = shutil.which("uv", path=os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", "")]))
    if uv is None:
        hint = "Run `pip install uv`, or give the path of a Python that has transformers"
        raise TokmigError("setting up a transformers release needs uv", hint=hint)
    done = subprocess.run([uv, "--quiet", "--no-config", *arguments], capture_output=True, text=True)
    if done.returncode:
        raise TokmigError(f"uv could not set up the environment: {' '.join(done.stderr.split())[-400:]}")
