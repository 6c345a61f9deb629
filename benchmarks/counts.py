"""Ten times the roles, chat templates or weight shards."""

import json
import shutil

import numpy as np
from safetensors.numpy import save_file

from benchmarks import inputs
from benchmarks.measure import TOKMIG, median, print_table, run

VOCABULARY, ADDED = 1_000, 20


def roles(base, count):
    return {"roles": {f"kind_{number}": f"<|kind_{number}|>" for number in range(count)}}, []


def templates(base, count):
    texts = {f"t{number}": f"{number}{{{{ messages[0].content }}}}" for number in range(count)}
    return {"chat_template": {"default": "{{ messages[0].content }}"} | texts}, []


def shards(base, count):
    noise, size = np.random.default_rng(0), VOCABULARY + ADDED
    rows = {"model.embed_tokens.weight": size} | {f"model.layers.{n}.mlp.up_proj.weight": 64 for n in range(count)}
    files = {name: f"model-{number:05}.safetensors" for number, name in enumerate(rows)}
    for name, file in files.items():
        save_file({name: noise.random((rows[name], 32), dtype="f4")}, base / file)
    (base / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": files}))
    (base / "config.json").write_text(json.dumps({"model_type": "llama", "vocab_size": size, "hidden_size": 32}))
    return {"tokens": ["<new>"]}, ["--weights"]


def costs_of(kind, count, home):
    base, out = inputs.legacy_folder(home / "base", VOCABULARY, ADDED), home / "release"
    preset, options = kind(base, count)
    (home / "preset.yaml").write_text(json.dumps({"base": "base"} | preset))

    def generate():
        shutil.rmtree(out, ignore_errors=True)
        return run(TOKMIG, "generate", home / "preset.yaml", "--out", out, *options)

    jobs = {"generate": generate, "check": lambda: run(TOKMIG, "check", out, allowed=(0, 1))}
    return {name: median(3, job, lambda cost: cost.wall) for name, job in jobs.items()}


def report(scratch):
    rows = []
    for kind, count in ((roles, 500), (templates, 9), (shards, 100)):
        few, many = (costs_of(kind, n, scratch / f"{n} {kind.__name__}") for n in (count, 10 * count))
        for job, one, ten in zip(few, few.values(), many.values(), strict=True):
            cells = [f"{cost.wall:.2f} s, {cost.megabytes:.0f} MB" for cost in (one, ten)]
            growth = f"{ten.wall / one.wall:.1f}, {ten.megabytes / one.megabytes:.1f}"
            rows.append([f"`{job}`, {count} {kind.__name__}", *cells, growth])
    print_table(["Job", "Time, memory", "With ten times as many", "Growth"], rows)
