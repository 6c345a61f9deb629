"""Whatever damage a real loader notices, `verify` reports and the proof refuses.

A sample runs by default. Set TOKMIG_DAMAGES=all for every damage, and pass `-s` to see the counts.
"""

import json
import os
import random
import subprocess
from collections import Counter
from pathlib import Path

from migrator import TokmigError, verify
from migrator.compare.proof import Edit
from migrator.formats.folder import Folder
from migrator.readers.transformers.environments import python_for
from migrator.readers.transformers.versions import REFERENCES
from tests import folders as f
from tests.compare.damages import damages
from tests.compare.specimens import specimens

SAMPLED_IN_EACH_FILE = 7


def planted(root):
    """Writes each specimen and its damaged copies, and gives (what was done, the original, the copy)."""
    rng, cases = random.Random(0), []
    for number, (kind, files) in enumerate(specimens().items()):
        original = f.write(root / f"o{number}", files)
        for name, contents in files.items():
            found = [damage for damage in damages(name, contents, rng) if damage[1] != contents]
            if os.environ.get("TOKMIG_DAMAGES") != "all":
                found = rng.sample(found, min(len(found), SAMPLED_IN_EACH_FILE))
            for done, damaged in found:
                changed = f.without(files, name) if damaged is None else files | {name: damaged}
                cases.append((f"{kind}: {name}: {done}", original, f.write(root / f"d{len(cases)}", changed)))
    return cases


def behaviour(loader, root):
    command = [python_for(loader.name), "-I", Path(__file__).with_name("behaviour.py"), root]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def is_noticed(before, after):
    """A folder without the model's configs is no model, and does not stop in any way."""
    stops_differ = before["stops"] != after["stops"] and after["stops"] != repr("no model")
    return stops_differ or (before["tokens"] != "raises" and before["tokens"] != after["tokens"])


def verdict(original, damaged):
    try:
        return verify(original, damaged).status
    except TokmigError:
        return "unreadable"


def is_proved(original, damaged):
    """An edit can change only the tokenizer's own files, so damage to any other cannot be planted."""
    try:
        edit = Edit(Folder.at(str(original))).then(Folder.at(str(damaged)))
        return bool(edit.folder.changes_from(edit.original))
    except TokmigError:
        return False


def test_no_damage_that_a_loader_notices_gets_through(tmp_path):
    cases = planted(tmp_path / "folders")
    seen = [behaviour(loader, tmp_path / "folders") for loader in REFERENCES.values()]
    for original in {original for _, original, _ in cases}:
        assert seen[0][original.name]["tokens"] != "raises", original

    counts, missed = Counter(damages=len(cases)), []
    for done, original, damaged in cases:
        if any(is_noticed(found[original.name], found[damaged.name]) for found in seen):
            status = verdict(original, damaged)
            counts.update(["noticed", status])
            missed += [f"verify missed {done}"] if status == "equivalent" else []
            missed += [f"the proof missed {done}"] if is_proved(original, damaged) else []
    print(dict(counts))
    assert not missed, "\n".join(missed)
    assert counts["noticed"] > len(cases) / 2
