"""Real consumers that live outside the test environment."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from migrator.readers.transformers.environments import environment, python_for

_TOKENIZERS = """
import json, sys, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[1] + "/tokenizer.json")
tokenizer = tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
print(json.dumps({"ids": list(tokenizer.encode(sys.argv[2]).ids), "length": tokenizer.get_vocab_size()}))
"""
_JAVASCRIPT = """
import { Tokenizer } from "@huggingface/tokenizers";
import { readFileSync } from "node:fs";
const read = (name) => JSON.parse(readFileSync(`${process.argv[1]}/${name}`, "utf8"));
const tokenizer = new Tokenizer(read("tokenizer.json"), read("tokenizer_config.json"));
const ids = JSON.parse(readFileSync(0, "utf8")).map((text) => tokenizer.encode(text).ids);
console.log(JSON.stringify({ ids, length: tokenizer.get_vocab(true).size }));
"""


def need(thing, what):
    if not thing:
        (pytest.fail if os.environ.get("TOKMIG_TEST_EVERYTHING") else pytest.skip)(f"needs {what}")
    return thing


def last_json(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr[-2000:]
    return json.loads(done.stdout.splitlines()[-1])


def tokenizers_1():
    return environment("tokenizers-1.0.1", ["tokenizers==1.0.1"])


def in_tokenizers(release, folder, text):
    return last_json(python_for("5.27") if release == "0.23" else tokenizers_1(), "-c", _TOKENIZERS, folder, text)


def in_javascript(folder, text):
    seen = _in_javascript(folder, [text])
    return seen | {"ids": seen["ids"][0]}


def all_in_javascript(folder, texts):
    return _in_javascript(folder, texts)["ids"]


def _in_javascript(folder, texts):
    npm, node = need(shutil.which("npm"), "npm"), need(shutil.which("node"), "node")
    home = Path(platformdirs.user_cache_dir("tokmig"), "tokenizers-js-0.2.0")
    with FileLock(home / "lock"):
        if not (home / "node_modules/@huggingface/tokenizers").exists():
            subprocess.run([npm, "install", "--silent", "--prefix", home, "@huggingface/tokenizers@0.2.0"], check=True)
    return last_json(
        node, "--input-type=module", "-e", _JAVASCRIPT, Path(folder).resolve(), cwd=home, input=json.dumps(texts)
    )


def in_transformers(script, *arguments, release="4.57"):
    return last_json(python_for(release), "-c", script, *arguments)


def with_torch(script, *arguments):
    """PyTorch is too large to fetch unasked: TOKMIG_TEST_TORCH names a Python that has it and transformers."""
    return last_json(need(os.environ.get("TOKMIG_TEST_TORCH"), "TOKMIG_TEST_TORCH"), "-c", script, *arguments)
