"""`tokmig verify`."""

import os
import tempfile
from collections.abc import Sequence

from migrator.compare import compatibility
from migrator.compare.differences import Difference, Unequal, merged
from migrator.compare.readings import unequal
from migrator.errors import TokmigError
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.locations.locate import PathLike, locate_one
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import best_of, read_all
from migrator.readers.transformers.real import RealLoader, probe_texts
from migrator.results import Result
from migrator.wording import some


def verify(a: PathLike, b: PathLike, *, compatible: bool = False, loaders: Sequence[str] = ()) -> Result:
    """Compares tokenizer `b` with `a`. `loaders` are real transformers releases, or Pythons, to ask as well."""
    folders = locate_one(a).open(), locate_one(b).open()
    before, after = map(read_all, folders)
    best = best_of(before, folders[0]), best_of(after, folders[1])
    notes: list[str] = []
    pairs = _pairs(before, after) or {"": best}
    by_loader = {}
    for name, (old, new) in pairs.items():
        if compatible:
            by_loader[name], allowed = compatibility.changed_ids(old, new)
            notes += allowed
        else:
            by_loader[name] = unequal(old, new).differences()
    differences = merged(by_loader)
    for loader in before.working:
        failure = after.failures.get(loader) or after.loaded[loader].refusal
        if failure and not best[1].lacks_vocabulary:
            differences.append(
                Difference("loading", f"transformers {loader.name}", "", f"cannot load the second: {failure}")
            )
    if gained := [loader.name for loader in after.working if loader not in before.working]:
        notes.append(f"only the second loads in {some(gained)}")
    for loader_name in loaders:
        differences += _ask(loader_name, folders, best, compatible, notes)
    agreed, disagreed = ("compatible", "incompatible") if compatible else ("equivalent", "different")
    status = disagreed if differences else agreed
    return Result(os.fspath(b), status, notes=list(dict.fromkeys(notes)), differences=list(map(str, differences)))


def _pairs(before: Readings, after: Readings) -> dict[str, tuple[LoaderReading, LoaderReading]]:
    """Each loader is compared with itself: loaders differ from one another even on one folder."""
    shared = [loader for loader in before.working if loader in after.working]
    if not shared:
        shared = [loader for loader in before.loaded if loader in after.loaded]
        # With no vocabulary, no loader is at work. 4.44 would then only object to a list that it ignores.
        shared = [loader for loader in shared if loader.has_own_roles]
    return {loader.name: (before.loaded[loader], after.loaded[loader]) for loader in shared}


def _ask(
    loader: str, folders: Sequence[Folder], readings: Sequence[LoaderReading], compatible: bool, notes: list[str]
) -> list[Difference]:
    texts = probe_texts(text for reading in readings for text in (*reading.special, *reading.ids))
    with RealLoader(loader) as real:
        old, new = (_observe(real, folder, [] if compatible else texts) for folder in folders)
    label = f"real transformers {loader}" if loader[0].isdigit() else f"transformers in {loader}"
    if "error" in old and "error" in new:
        raise TokmigError(f"{label} can load neither tokenizer ({old['error']})")
    if "error" in new:
        return [Difference("loading", label, "", f"cannot load the second: {new['error']}")]
    if "error" in old:
        notes.append(f"only the second loads in {label}")
        return []
    rows = Unequal()
    if compatible:
        kept = {i: row[0] for i, row in old["tokens"].items() if not compatibility.is_reserved_slot(row[0])}
        rows.add("meaning", kept, {i: new["tokens"][i][0] for i in kept if i in new["tokens"]})
    else:
        rows.add("size", *({key: side[key] for key in ("length", "vocabulary")} for side in (old, new)))
        for aspect in ("roles", "settings", "encoding", "decoding"):
            rows.add(aspect, old[aspect], new[aspect])
        rows.add("list", old["special"], new["special"])
        rows.add("token", *({f"id {i}": row for i, row in side["tokens"].items()} for side in (old, new)))
    if not rows:
        notes.append(f"{label} agrees")
    return [difference._replace(loaders=(label,)) for difference in rows.differences()]


def _observe(real: RealLoader, folder: Folder, texts: list[str]) -> Json:
    """From a copy, which holds a lone file under its usual name and a Hub model's files side by side."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, file in folder.files.items():
            os.makedirs(os.path.dirname(os.path.join(scratch, name)), exist_ok=True)
            with open(os.path.join(scratch, name), "wb") as stream:
                stream.write(file.data)
        return real.observe(scratch, texts)
