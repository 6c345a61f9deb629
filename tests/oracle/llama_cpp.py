"""Real llama.cpp and its converter, as .ci/install_llama_cpp.sh leaves them in the cache."""

import json
import os
import re
import subprocess
from pathlib import Path

import platformdirs

from tests.oracle.consumers import need

CACHE = Path(platformdirs.user_cache_dir("tokmig"))


def run(program, *arguments):
    path = CACHE / "llama.cpp/bin" / program
    need(path.exists(), "llama.cpp; run .ci/install_llama_cpp.sh")
    command = [path, *map(str, arguments)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=300)


def _succeeded(done):
    assert done.returncode == 0, done.stderr[-2000:]
    return done


def tokenize(path, text, *options):
    return json.loads(_succeeded(run("llama-tokenize", "-m", path, "--ids", "-p", text, *options)).stdout)


def stop_ids(path):
    log = _succeeded(run("llama-tokenize", "-m", path, "--ids", "-p", "a")).stderr
    return sorted(map(int, re.findall(r"EOG token\s+= (\d+)", log)))


def _complete(path, *options):
    return run("llama-completion", "-m", path, "-t", 1, "--temp", 0, "--no-warmup", "-c", 256, "-fit", "off", *options)


def loads(path):
    return _complete(path, "-no-cnv", "-p", "a", "-n", 1).returncode == 0


def chat(path, question, most_tokens):
    """The ids of the prompt that the file's template makes, and the reply."""
    options = ("--jinja", "-st", "--verbose-prompt", "--no-display-prompt", "-p", question, "-n", most_tokens)
    # It prints from a thread that it does not wait for, so on a busy machine the end may be lost.
    runs = (_succeeded(_complete(path, *options)) for _ in range(10))
    done = next(done for done in runs if "total time" in done.stderr)
    prompt = re.findall(r"(\d+) -> '", done.stderr)
    return list(map(int, prompt)), done.stdout.replace("[end of text]", "").strip()


def convert(folder, out, *options):
    converter = CACHE / "llama.cpp-converter"
    need((converter / "ready").exists(), "llama.cpp's converter; run .ci/install_llama_cpp.sh")
    python = need(os.environ.get("TOKMIG_TEST_TORCH"), "TOKMIG_TEST_TORCH")
    command = [python, converter / "convert_hf_to_gguf.py", folder, "--outfile", out, *options]
    environment = os.environ | {"PYTHONPATH": str(converter / "packages")}
    _succeeded(subprocess.run(command, env=environment, capture_output=True, text=True))
    return Path(out)
