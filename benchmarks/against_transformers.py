"""tokmig beside transformers' load and save."""

import os
import shutil
import sys
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import TOKMIG, median, print_table, run
from migrator.readers.transformers.environments import python_for

PEERS = ("4.57", "5.27")
ALL_VERSIONS = ("4.44", "4.57", "5.0", "5.27")
PEER_SCRIPT = Path(__file__).with_name("peer.py")
API = "import sys, migrator; assert all(r.status != 'failed' for r in migrator.{}(sys.argv[1], {}))"


def our_batch(models, copies, *command):
    """CPU seconds a folder, start-up included."""
    batch = models.with_name("batch")

    def once():
        shutil.rmtree(batch, ignore_errors=True)
        for copy in range(copies):
            shutil.copytree(models, batch / str(copy))
        os.sync()
        return run(*command, batch, allowed=(0, 1)).cpu

    return median(3, once, float) / (copies * len(os.listdir(models)))


def their_batch(models, version, job):
    """CPU seconds a folder, without the import."""

    def once():
        folders = sorted(inputs.fresh_copy(models, models.with_name("work")).iterdir())
        return float(run(python_for(version), PEER_SCRIPT, job, *folders).output.split()[-1]) / len(folders)

    return median(3, once, float)


def batch_rows(models, small):
    resave, resave_small = (min(their_batch(tree, peer, "resave") for peer in PEERS) for tree in (models, small))
    loads = sum(their_batch(models, version, "load") for version in ALL_VERSIONS)
    jobs = [
        ("Batch `migrate`", models, 20, "migrate", False, resave),
        ("Batch `migrate`, small BERT and T5 only", small, 40, "migrate", False, resave_small),
        ("Batch `migrate --portable`", models, 4, "migrate", True, resave),
        ("Batch `check`", models, 4, "check", False, loads),
    ]
    for label, tree, copies, command, portable, theirs in jobs:
        yield f"{label}, CLI", our_batch(tree, copies, TOKMIG, command, "--jobs=1", *["--portable"] * portable), theirs
        script = API.format(command, "portable=True" * portable)
        yield f"{label}, API", our_batch(tree, copies, sys.executable, "-c", script), theirs


def cold_rows(model, scratch):
    work, preset = scratch / "work", scratch / "slots.yaml"
    preset.write_text('base: work\ntokens: ["<|reserved_<0..255>|>"]\n')

    def cold(*command):
        def once():
            inputs.fresh_copy(model, work)
            os.sync()
            return run(*command).wall

        return median(7, once, float)

    resave, release = (
        min(cold(python_for(peer), PEER_SCRIPT, job, work) for peer in PEERS) for job in ("resave", "release")
    )
    yield "Cold `migrate` of gpt2", cold(TOKMIG, "migrate", work), resave
    yield "Cold `generate` of 256 slots on gpt2", cold(TOKMIG, "generate", preset, "--out", work / "release"), release


def report(scratch):
    models = inputs.download(inputs.LEGACY_MODELS, scratch / "models")
    small = inputs.download(inputs.SMALL_MODELS, scratch / "small models")
    rows = [*batch_rows(models, small), *cold_rows(models / "gpt2", scratch)]
    print_table(
        ["Job", "tokmig", "transformers", "Times less"],
        [
            [job, f"{ours * 1000:,.1f} ms", f"{theirs * 1000:,.0f} ms", f"{theirs / ours:.1f}"]
            for job, ours, theirs in rows
        ],
    )
