"""tokmig beside transformers' load and save."""

import os
import sys
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import TOKMIG, median, print_table, run
from migrator.readers.transformers.environments import python_for

PEERS = ("4.57", "5.27")
PEER_SCRIPT = Path(__file__).with_name("peer.py")
COPIES = 20
API = "import sys, migrator; assert all(r.status == 'migrated' for r in migrator.migrate(sys.argv[1]))"


def report(scratch):
    models = inputs.download(inputs.LEGACY_MODELS, scratch / "models")
    work, count = scratch / "work", len(inputs.LEGACY_MODELS)

    def our_batch(*command):
        for copy in range(COPIES):
            inputs.fresh_copy(models, scratch / "batch" / str(copy))
        os.sync()
        return run(*command, scratch / "batch").cpu / (COPIES * count)

    def their_batch(peer):
        folders = sorted(inputs.fresh_copy(models, work).iterdir())
        return float(run(python_for(peer), PEER_SCRIPT, "resave", *folders).output.split()[-1]) / count

    def cold(*command):
        def once():
            inputs.fresh_copy(models / "gpt2", work)
            os.sync()
            return run(*command).wall

        return median(7, once, float)

    preset = scratch / "slots.yaml"
    preset.write_text('base: work\ntokens: ["<|reserved_<0..255>|>"]\n')
    batches = [median(3, lambda peer=peer: their_batch(peer), float) for peer in PEERS]
    rows = [
        (
            "Batch migration, CPU a folder, CLI",
            median(3, lambda: our_batch(TOKMIG, "migrate", "--jobs=1"), float),
            batches,
        ),
        ("Batch migration, CPU a folder, API", median(3, lambda: our_batch(sys.executable, "-c", API), float), batches),
        (
            "One cold `migrate` of gpt2, wall time",
            cold(TOKMIG, "migrate", work),
            [cold(python_for(peer), PEER_SCRIPT, "resave", work) for peer in PEERS],
        ),
        (
            "One cold `generate` of 256 slots on gpt2, wall time",
            cold(TOKMIG, "generate", preset, "--out", work / "release"),
            [cold(python_for(peer), PEER_SCRIPT, "release", work) for peer in PEERS],
        ),
    ]
    print_table(
        ["Job", "tokmig", *(f"transformers {peer}" for peer in PEERS), "Against the faster"],
        [
            [job, f"{ours * 1000:,.1f} ms", *(f"{t * 1000:,.0f} ms" for t in theirs), f"{min(theirs) / ours:.1f} times"]
            for job, ours, theirs in rows
        ],
    )
