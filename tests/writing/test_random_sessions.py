"""Random commands, edits, undos and redos. Whatever a command takes off the disk, `undo` must be able to bring back."""

import json
import random
import shutil
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from migrator import TokmigError, check, extract, generate, migrate, rename, undo
from tests import folders as f

PLACES = ["a", "b", "c", "build/preset"]
STEPS = 60


def safetensors(rows, seed, width=4):
    """An embedding table alone, of small positive numbers."""
    data = bytes(byte & 0x3F for byte in random.Random(seed).randbytes(rows * width * 4))
    header = {"wte.weight": {"dtype": "F32", "shape": [rows, width], "data_offsets": [0, len(data)]}}
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def on_disk():
    return f.snapshot(Path())


class Session:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.taken = {}
        self.done = Counter()

    def unique(self):
        return self.random.randrange(10**9)

    def place(self):
        return self.random.choice(PLACES)

    def model(self):
        return self.random.choice([place for place in PLACES if Path(place, f.CONFIG).exists()] or PLACES)

    def maybe(self):
        return self.random.random() < 0.5

    def put_a_model(self):
        place, mark = self.place(), self.unique()
        shutil.rmtree(place, ignore_errors=True)
        files = {
            f.MAP: {"eos_token": f"<{mark}>", "pad_token": "<p>"},
            "config.json": {"model_type": "gpt2", "vocab_size": 260, "n_embd": 4, "mine": mark},
            "model.safetensors": safetensors(260, mark),
        }
        f.write(place, f.gpt2({"mine": mark, "special_tokens_map_file": "/gone"}, files=files))

    def edit_a_file(self):
        for path in self.random.sample(files := sorted(Path(self.model()).glob("*")), min(1, len(files))):
            if path.name.endswith("config.json"):
                f.write(path.parent, {path.name: f.load(path) | {"mine": self.unique()}})
            elif path.suffix == ".safetensors":
                path.write_bytes(safetensors(260, self.unique()))
            else:
                path.write_bytes(path.read_bytes() + b"\n")

    def delete_or_move(self):
        place, other = Path(self.model()), Path(self.place())
        if place.exists() and not other.exists() and other.parent.exists():
            place.rename(other)
        elif self.maybe():
            shutil.rmtree(place, ignore_errors=True)
        else:
            (place / self.random.choice([f.MAP, f.CONFIG, "vocab.json"])).unlink(missing_ok=True)

    def act_as_the_user(self):
        before = on_disk()
        self.random.choice([self.put_a_model, self.edit_a_file] * 2 + [self.delete_or_move])()
        for data in Counter(before.values()) - Counter(on_disk().values()):
            self.taken.pop(data, None)  # it came back, and the user has now dropped it

    def commands(self):
        model, other, force = self.model(), self.place(), self.maybe()
        Path("preset.yaml").write_text(f"tokens: ['<{self.unique()}>']")
        out = None if other.startswith("build") else other
        return {
            "migrate": lambda: migrate(model, prune=self.maybe()),
            "copy": lambda: migrate(model, out=other, prune=self.maybe(), force=force),
            "generate": lambda: [generate("preset.yaml", base=model, out=out, force=force)],
            "weights": lambda: [generate("preset.yaml", base=model, out=out, force=True, weights=True)],
            "no base": lambda: [generate("preset.yaml", targets=["v5", "legacy"], out=out, force=force)],
            "rename": lambda: [rename(model, "<p>", f"<{self.unique()}>")],
            "fix": lambda: check(model, fix=True, select=["stale-path"]),
            "extract": lambda: extract(model, out=f"{other}/extracted.yaml", force=force) and [],
            "undo": lambda: undo(model, force=force),
            "undo all": lambda: undo(".", force=force),
            "redo": lambda: undo(other, redo=True, force=force),
            "redo all": lambda: undo(".", redo=True, force=force),
        }

    def run_a_command(self):
        name, command = self.random.choice(list(self.commands().items()))
        before, results = on_disk(), []
        with suppress(TokmigError):
            results = command()
        assert [result for result in results if result.cause == "internal error"] == []
        if (after := on_disk()) == before:
            return
        self.done[name] += 1
        self.taken |= {data: f"{path}, by {name}" for path, data in before.items() if after.get(path) != data}
        if self.random.random() < 0.3:  # the opposite step needs no force, and gives back exactly what was there
            was_undo = name.startswith("undo")
            for redo, expected in ((was_undo, before), (not was_undo, after)):
                undo(".", redo=redo)
                assert on_disk() == expected, name

    def recoverable(self):
        """All that is seen on the way back through the whole journal, and then forward."""
        seen = set(on_disk().values())
        for redo in (False, True):
            for _ in range(3 * STEPS):
                for place in PLACES:
                    Path(place).mkdir(parents=True, exist_ok=True)
                results = undo(".", redo=redo, force=True)
                seen.update(on_disk().values())
                if any("no record" in text for text in (results[0].message, *results[0].notes)):
                    break
        return seen


@pytest.mark.parametrize("seed", range(8))
def test_nothing_that_a_command_replaced_or_removed_is_beyond_recovery(seed):
    session = Session(seed)
    session.put_a_model()
    for step in session.random.choices([session.act_as_the_user, session.run_a_command], weights=[1, 2], k=STEPS):
        step()
    assert session.done.total() >= 8 and session.taken
    recoverable = session.recoverable()
    assert [how for data, how in session.taken.items() if data not in recoverable] == []
