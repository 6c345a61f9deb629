"""`verify --loader`: what real transformers makes of two folders."""

import os
import tempfile
from collections.abc import Sequence

from migrator.compare.compatibility import changed_meanings
from migrator.compare.differences import Difference, Unequal
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers.reader import read_best
from migrator.readers.transformers.real import RealLoader, probe_texts


def ask(real: RealLoader, folders: Sequence[Folder], compatible: bool, notes: list[str]) -> list[Difference]:
    readings = map(read_best, folders)
    texts = probe_texts(text for reading in readings for text in (*reading.special, *reading.ids))
    old, new = (_observe(real, folder, texts, compatible) for folder in folders)
    label = f"real transformers {real.name}" if real.name[0].isdigit() else f"transformers in {real.name}"
    if "error" in old and "error" in new:
        raise TokmigError(f"{label} can load neither tokenizer ({old['error']})")
    if "error" in new:
        return [Difference("loading", label, "", f"cannot load the second: {new['error']}")]
    if "error" in old:
        notes.append(f"only the second loads in {label}")
        return []
    if compatible:
        differences, _ = changed_meanings(dict(old["meanings"]), dict(new["meanings"]))
    else:
        differences = _differences(old, new)
    if not differences:
        notes.append(f"{label} agrees")
    return [difference._replace(loaders=(label,)) for difference in differences]


def _differences(old: Json, new: Json) -> list[Difference]:
    rows = Unequal()
    rows.add("size", *({key: side[key] for key in ("length", "vocabulary")} for side in (old, new)))
    for aspect in ("roles", "settings", "encoding", "decoding"):
        rows.add(aspect, old[aspect], new[aspect])
    rows.add("list", old["special"], new["special"])
    rows.add("token", *({f"id {i}": row for i, row in side["tokens"].items()} for side in (old, new)))
    return rows.differences()


def _observe(real: RealLoader, folder: Folder, texts: list[str], compatible: bool) -> Json:
    """From a copy, which holds a lone file under its usual name and a Hub model's files side by side."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in folder.files.items():
            os.makedirs(os.path.dirname(os.path.join(scratch, name)), exist_ok=True)
            with open(os.path.join(scratch, name), "wb") as stream:
                stream.write(file.data)
        return real.observe(scratch, vocabulary=False, meanings=True) if compatible else real.observe(scratch, texts)
