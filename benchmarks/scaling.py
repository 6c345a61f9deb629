"""Every command, through the CLI and the API, on a small tokenizer and on two large ones."""

import sys
from functools import partial

from benchmarks import inputs
from benchmarks.measure import TOKMIG, median, print_table, run

SIZES = {"small": (1_000, 20), "6,400 added": (250_000, 6_400), "64,000 added": (250_000, 64_000)}
TIMED = "import time, migrator as m; f = m.{0}; t = time.perf_counter(); f({1}); print(time.perf_counter() - t)"


def jobs(source, work, preset):
    """{command: (its CLI arguments, its API arguments)}. Each works on a fresh copy of the folder at `work`."""
    source, work, preset = map(str, (source, work, preset))
    out = f"{work}/release"
    return {
        "migrate": ([work], f"{work!r}"),
        "migrate --portable": ([work], f"{work!r}, portable=True"),
        "verify": ([source, work], f"{source!r}, {work!r}"),
        "extract": ([work], f"{work!r}"),
        "generate": ([preset, "--out", out], f"{preset!r}, out={out!r}"),
        "rename": ([work, "<|slot_7|>", "<|tool|>"], f"{work!r}, '<|slot_7|>', '<|tool|>'"),
        "check": ([work], f"{work!r}"),
        "show": ([work], f"{work!r}"),
        "undo": ([work], f"{work!r}"),
    }


def report(scratch):
    costs = {}
    for label, (vocabulary_size, added_count) in SIZES.items():
        source = inputs.legacy_folder(scratch / label, vocabulary_size, added_count)
        work, preset = scratch / "scaled", scratch / "more.yaml"
        preset.write_text(f'base: "{label}"\ntokens: ["<|more_<1..{added_count}>|>"]\n')
        for command, (arguments, call) in jobs(source, work, preset).items():

            def once(*line, command=command, source=source, work=work):
                inputs.fresh_copy(source, work)
                if command in ("verify", "undo"):
                    run(TOKMIG, "migrate", work)
                return run(*line)

            cli = median(3, partial(once, TOKMIG, *command.split(), *arguments), lambda cost: cost.wall)
            api = float(once(sys.executable, "-c", TIMED.format(command.split()[0], call)).output.split()[-1])
            costs.setdefault(command, []).append((cli, api))
    rows = []
    for command, found in costs.items():
        (one, one_api), (ten, ten_api) = found[1:]
        cells = [f"{cli.wall:.2f} s, {api:.2f} s, {cli.megabytes:.0f} MB" for cli, api in found]
        growth = f"{ten.wall / one.wall:.1f}, {ten_api / one_api:.1f}, {ten.megabytes / one.megabytes:.1f}"
        rows.append([f"`{command}`", *cells, growth])
    print_table(["CLI, API, memory", *SIZES, "Growth for ten times the tokens"], rows)
