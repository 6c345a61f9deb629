"""tokmig beside transformers' load and save."""

import os
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import TOKMIG, in_turns, print_table, run
from migrator.readers.transformers.environments import python_for

PEERS = ("4.57", "5.27")
ALL_VERSIONS = ("4.44", "4.57", "5.0", "5.27")
PEER_SCRIPT = Path(__file__).with_name("peer.py")
FLOOR = Path(__file__).with_name("floor.py")
API = "import sys, migrator; assert all(r.status != 'failed' for r in migrator.{}(sys.argv[1], {}))"


def our_batch(models, copies, *command):
    """CPU seconds a folder, start-up included."""
    # Earlier batches stay for now: for some seconds after a mass deletion, ext4 is slow to create any file.
    batch = Path(tempfile.mkdtemp(prefix="batch-", dir=models.parent))
    for copy in range(copies):
        shutil.copytree(models, batch / str(copy))
    os.sync()
    return run(*command, batch, allowed=(0, 1)).cpu / (copies * len(os.listdir(models)))


def their_batch(models, version, job):
    """CPU seconds a folder, without the import."""
    folders = sorted(inputs.fresh_copy(models, models.with_name("work")).iterdir())
    return float(run(python_for(version), PEER_SCRIPT, job, *folders).output.split()[-1]) / len(folders)


def ours(label, models, copies, command, portable=False):
    cli = (TOKMIG, command, "--jobs=1", *["--portable"] * portable)
    api = (sys.executable, "-c", API.format(command, "portable=True" * portable))
    return {f"{label}, {way}": partial(our_batch, models, copies, *line) for way, line in (("CLI", cli), ("API", api))}


def rows(rounds, our_jobs, their_jobs, combine=min):
    costs = in_turns(rounds, our_jobs | their_jobs)
    theirs = combine(costs[name] for name in their_jobs)
    return [(label, costs[label], theirs) for label in our_jobs]


def batch_rows(models, small):
    def theirs(tree, versions, job):
        return {version: partial(their_batch, tree, version, job) for version in versions}

    migrations = ours("Batch `migrate`", models, 20, "migrate")
    migrations |= ours("Batch `migrate --portable`", models, 4, "migrate", portable=True)
    yield from rows(5, migrations, theirs(models, PEERS, "resave"))
    migrations = ours("Batch `migrate`, small models", small, 40, "migrate")
    migrations["The same with no loader predicted and no proof, CLI"] = partial(
        our_batch, small, 40, sys.executable, FLOOR
    )
    yield from rows(3, migrations, theirs(small, PEERS, "resave"))
    yield from rows(3, ours("Batch `check`", models, 4, "check"), theirs(models, ALL_VERSIONS, "load"), sum)


def cold_rows(model, scratch):
    work, preset = scratch / "work", scratch / "slots.yaml"
    preset.write_text('base: work\ntokens: ["<|reserved_<0..255>|>"]\n')

    def cold(*command):
        inputs.fresh_copy(model, work)
        os.sync()
        return run(*command).wall

    jobs = {
        "Cold `migrate` of gpt2": (("migrate", work), "resave"),
        "Cold `generate` of 256 slots on gpt2": (("generate", preset, "--out", work / "release"), "release"),
    }
    for label, (arguments, job) in jobs.items():
        theirs = {peer: partial(cold, python_for(peer), PEER_SCRIPT, job, work) for peer in PEERS}
        yield from rows(15, {label: partial(cold, TOKMIG, *arguments)}, theirs)


def report(scratch):
    models = inputs.download(inputs.LEGACY_MODELS, scratch / "models")
    small = inputs.download(inputs.SMALL_MODELS, scratch / "small models")
    found = [*batch_rows(models, small), *cold_rows(models / "gpt2", scratch)]
    for batch in scratch.glob("batch-*"):
        shutil.rmtree(batch)
    print_table(
        ["Job", "tokmig", "transformers", "Times less"],
        [[job, f"{we * 1000:,.1f} ms", f"{they * 1000:,.0f} ms", f"{they / we:.1f}"] for job, we, they in found],
    )
