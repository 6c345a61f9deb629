"""`verify --loader`: what real transformers makes of two folders."""

import os
import tempfile
from collections.abc import Sequence

from migrator.compare.differences import Difference, Unequal
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.readers.transformers.reader import read_best
from migrator.readers.transformers.real import RealLoader, probe_texts


def ask(real: RealLoader, folders: Sequence[Folder], compatible: bool, notes: list[str]) -> list[Difference]:
    readings = map(read_best, folders)
    texts = probe_texts(text for reading in readings for text in (*reading.special, *reading.ids))
    old, new = (_observe(real, folder, [] if compatible else texts) for folder in folders)
    label = f"real transformers {real.name}" if real.name[0].isdigit() else f"transformers in {real.name}"
    if "error" in old and "error" in new:
        raise TokmigError(f"{label} can load neither tokenizer ({old['error']})")
    if "error" in new:
        return [Difference("loading", label, "", f"cannot load the second: {new['error']}")]
    if "error" in old:
        notes.append(f"only the second loads in {label}")
        return []
    rows = Unequal()
    if compatible:
        kept = {i: row[0] for i, row in old["tokens"].items() if not is_reserved_slot(row[0])}
        rows.add("meaning", kept, {i: new["tokens"][i][0] for i in kept if i in new["tokens"]})
    else:
        rows.add("size", *({key: side[key] for key in ("length", "vocabulary")} for side in (old, new)))
        for aspect in ("roles", "settings", "encoding", "decoding"):
            rows.add(aspect, old[aspect], new[aspect])
        rows.add("list", old["special"], new["special"])
        rows.add("token", *({f"id {i}": row for i, row in side["tokens"].items()} for side in (old, new)))
    if not rows:
        scope = " on the added tokens, and was asked about no others" if compatible else ""
        notes.append(f"{label} agrees{scope}")
    return [difference._replace(loaders=(label,)) for difference in rows.differences()]


def _observe(real: RealLoader, folder: Folder, texts: list[str]) -> Json:
    """From a copy, which holds a lone file under its usual name and a Hub model's files side by side."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in folder.files.items():
            os.makedirs(os.path.dirname(os.path.join(scratch, name)), exist_ok=True)
            with open(os.path.join(scratch, name), "wb") as stream:
                stream.write(file.data)
        return real.observe(scratch, texts)
