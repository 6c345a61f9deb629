"""`python -m benchmarks.harm TREE` counts the folders of TREE that each way of upgrading changes or breaks."""

import os
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.against_transformers import PEER_SCRIPT, PEERS
from benchmarks.inputs import fresh_copy
from benchmarks.measure import TOKMIG, print_table, run
from migrator.readers.transformers.environments import python_for
from tests.oracle.loaders import NAMES, RealLoaders

tree = Path(sys.argv[1]).resolve()
with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
    os.environ["XDG_STATE_HOME"] = os.path.join(scratch, "state")
    real = RealLoaders(stack)
    folders = [path for path in sorted(tree.iterdir()) if not all(real.error(name, path) for name in NAMES)]
    upgraded = {}
    for peer in PEERS:
        copy = upgraded[f"Load and save in transformers {peer}"] = fresh_copy(tree, Path(scratch, peer))
        run(python_for(peer), PEER_SCRIPT, "resave what loads", *(copy / folder.name for folder in folders))
    copy = upgraded["`tokmig migrate`"] = fresh_copy(tree, Path(scratch, "tokmig"))
    run(TOKMIG, "migrate", copy, allowed=(0, 2))
    harmed = dict.fromkeys(upgraded, 0)
    for folder in folders:
        changes = real.watch(folder)
        for way, copy in upgraded.items():
            harmed[way] += bool(changes(copy / folder.name))
    header = ["Upgraded by", f"Harmed, of the {len(folders)} folders that some loader reads"]
    print_table(header, [[way, str(count)] for way, count in harmed.items()])
