"""`generate --weights` against transformers' own resizing, and against a plain copy of a large model.

TOKMIG_TEST_TORCH names a Python that has PyTorch and transformers.
"""

import json
import os
import shutil
from functools import partial
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download

from benchmarks.measure import TOKMIG, in_turns, print_table, run

RESIZE = """
import sys, transformers as t
tokenizer = t.AutoTokenizer.from_pretrained(sys.argv[1])
model = t.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype="auto")
tokenizer.add_tokens(["<a>", "<b>"], special_tokens=True)
model.resize_token_embeddings(len(tokenizer))
model.save_pretrained(sys.argv[2])
tokenizer.save_pretrained(sys.argv[2])
"""
WIDTH, GIGABYTE_ROWS = 8192, 65536


def write_shard(path, name, rows):
    block = (np.random.default_rng(0).normal(0, 0.02, (1024, WIDTH)).astype("f4").view("u4") >> 16).astype("u2")
    entry = {"dtype": "BF16", "shape": [rows, WIDTH], "data_offsets": [0, rows * WIDTH * 2]}
    header = json.dumps({name: entry}).encode().ljust(248)
    with open(path, "wb") as stream:
        stream.write(len(header).to_bytes(8, "little") + header)
        stream.writelines(block.data for _ in range(rows // 1024))


def large_model(folder, small):
    """8.1 GB of BF16 in shards, a fifth of it embeddings and an untied head, under the small model's tokenizer."""
    shutil.copytree(small, folder, ignore=shutil.ignore_patterns("*.safetensors"))
    rows = dict.fromkeys(["model.embed_tokens.weight", "lm_head.weight"], 49152)
    rows |= {f"model.layers.{number}.mlp.up_proj.weight": GIGABYTE_ROWS for number in range(6)}
    shards = {name: f"model-{number:05}-of-{len(rows):05}.safetensors" for number, name in enumerate(rows, 1)}
    for name, shard in shards.items():
        write_shard(folder / shard, name, rows[name])
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shards}))
    return folder


def report(scratch: Path):
    patterns = ["*.json", "merges.txt", "model.safetensors"]
    small = snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=patterns, ignore_patterns=["*/*"])
    large, preset, out = large_model(scratch / "large", small), scratch / "two.yaml", scratch / "grown"
    preset.write_text("tokens: ['<a>', '<b>']")

    generate = (TOKMIG, "generate", preset, "--weights", "--out", out, "--base")
    of_small = {
        "SmolLM2-135M: tokmig": (*generate, small),
        "SmolLM2-135M: load, resize and save": (os.environ["TOKMIG_TEST_TORCH"], "-c", RESIZE, small, out),
    }
    of_large = {
        "8 GB: tokmig": (*generate, large),
        "8 GB: `cp -r`": (shutil.which("cp"), "-r", large, out),
    }

    def once(command):
        shutil.rmtree(out, ignore_errors=True)
        os.sync()
        return run(*command)

    medians = in_turns(5, {label: partial(once, command) for label, command in of_small.items()})
    # A virtual machine hands idle memory back to its host within seconds, and is slow to get it again. So each large
    # copy, the first too, follows straight on another.
    once(of_large["8 GB: `cp -r`"])
    medians |= in_turns(5, {label: partial(once, command) for label, command in of_large.items()})
    rows = [(label, f"{c.wall:.2f} s", f"{c.cpu:.2f} s", f"{c.megabytes:.0f} MB") for label, c in medians.items()]
    print_table(["Two new tokens", "Time", "CPU", "Memory"], rows)
    shutil.rmtree(large)
    shutil.rmtree(out)
