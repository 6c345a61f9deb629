"""A tree of 1,000 folders beside one of 10,000. One folder in fifty is broken."""

import shutil

from benchmarks import inputs
from benchmarks.measure import TOKMIG, print_table, run


def report(scratch):
    seed, rows = inputs.legacy_folder(scratch / "seed", 1_000, 20), []
    for count in (1_000, 10_000):
        tree = scratch / f"tree of {count}"
        for number in range(count):
            folder = shutil.copytree(seed, tree / str(number // 100) / str(number))
            if number % 50 == 0:
                (folder / "tokenizer_config.json").write_text("{")
        costs = [
            run(TOKMIG, command, tree, allowed=[code]) for command, code in (("migrate", 2), ("check", 2), ("undo", 0))
        ]
        assert f"{count * 49 // 50:,} migrated, {count // 50} failed" in costs[0].output
        rows.append([f"{count:,}", *(f"{cost.wall:.1f} s, {cost.megabytes:.0f} MB" for cost in costs)])
    print_table(["Folders", "`migrate`", "`check`", "`undo`"], rows)
