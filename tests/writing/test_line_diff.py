import random
import subprocess

import pytest

from migrator.writing.plan import Change, Plan


@pytest.mark.parametrize("seed", range(40))
def test_git_can_apply_the_diff(seed, make, tmp_path):
    rng = random.Random(seed)
    lines = [f"{rng.choice([0, 0, 1, rng.randrange(99)])}\n" for _ in range(40)]
    changed = [line for line in lines if rng.random() < 0.9]
    changed[5:5] = rng.sample(lines, 3)
    old, new = ("".join(side).removesuffix(rng.choice(["", "\n"])).encode() for side in (lines, changed))
    folder = make({"file": old}, "folder")
    subprocess.run(
        ["git", "apply", "-p0"], input=Plan("folder", [Change("file", old, new)]).diff(), text=True, check=True
    )
    assert (folder / "file").read_bytes() == new
