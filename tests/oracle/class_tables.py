"""Measure the tables that the reader keeps of transformers' classes.

`python -m tests.oracle.class_tables` writes them. A test holds the committed ones against a new measurement.
"""

import json
import subprocess
from pathlib import Path

import migrator.readers.transformers
from migrator.readers.transformers.environments import python_for
from migrator.readers.transformers.versions import LOADERS
from tests.oracle.loaders import EXTRAS, require

HOME = Path(migrator.readers.transformers.__file__).parent / "measured"
PARTS = ("classes", "model_types", "overriding_types", "blueprints", "config_types", "processors")


def measure(series, names=()):
    script = Path(__file__).with_name("measure_classes.py")
    require(series)
    command = [python_for(series, EXTRAS), script, *names]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return json.loads(output.splitlines()[-1])


def by_series(measured, part):
    """{name: {"4.44 4.57": value}}, so that releases which agree share a row."""
    table = {}
    for name in sorted({name for found in measured.values() for name in found[part]}):
        groups = {}
        for series, found in measured.items():
            if name in found[part]:
                groups.setdefault(json.dumps(found[part][name]), []).append(series)
        table[name] = {" ".join(group): json.loads(value) for value, group in groups.items()}
    return table


def tables():
    series = list(dict.fromkeys(loader.series for loader in LOADERS))
    measured = {one: measure(one) for one in series if one < "5"}
    # 5.x keeps some old names as aliases, which it does not list.
    old_names = {name for found in measured.values() for name in found["classes"]}
    measured |= {one: measure(one, old_names) for one in series if one not in measured}
    shapes = {}
    for found in measured.values():
        found["overriding_types"] = dict.fromkeys(found["overriding_types"], True)
        for entry in found["blueprints"].values():
            for recipe in entry["recipes"]:
                recipe[:] = [shapes.setdefault(json.dumps(stage), len(shapes)) for stage in recipe]
    parts = {part: by_series(measured, part) for part in PARTS}
    return parts | {"stages": {str(index): {" ".join(series): json.loads(stage)} for stage, index in shapes.items()}}


def text_of(table):
    rows = (f"{json.dumps(name)}:{json.dumps(row, separators=(',', ':'))}" for name, row in table.items())
    return "{\n" + ",\n".join(rows) + "\n}\n"


if __name__ == "__main__":
    HOME.mkdir(exist_ok=True)
    for part, table in tables().items():
        (HOME / f"{part}.json").write_text(text_of(table))
