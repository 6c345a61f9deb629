"""Tells the user all that a fix changed: what a loader sees, and what is in the files."""

from collections.abc import Iterator

from migrator.compare.differences import Difference
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.wording import quoted, some

_MOST_KEYS = 12


def seen_by_loaders(changes: list[Difference]) -> list[str]:
    by_aspect: dict[object, list[str]] = {}
    for change in changes:
        by_aspect.setdefault((change.aspect, change.loaders), []).append(str(change))
    announced = [some(told, most=3) for told in by_aspect.values()]
    if any(change.aspect == "pipeline" and change.subject != "decoder" for change in changes):
        announced.append("how text is split, so some texts may get other ids")
    return announced


def in_files(old: Folder, new: Folder) -> Iterator[str]:
    """A few words for each file that differs, with the keys where it is JSON."""
    for name, data in sorted(new.changes_from(old).items()):
        if data is None or name not in old:
            yield f"{'removes' if data is None else 'creates'} {name}"
        elif not old[name].is_plain_utf8:
            yield f"saves {name} as plain UTF-8"
        elif name.endswith(".json") and (keys := _changed_keys(_members(old, name), _members(new, name))):
            yield f"edits {name}: {keys}"
        else:
            yield f"rewrites {name}"


def _members(folder: Folder, name: str) -> Json:
    if name != names.TOKENIZER:
        return folder.json(name)
    file = folder[name].parsed(TokenizerJson)
    model = file.document["model"] | {table: file.raw(table) for table in ("vocab", "merges")}
    return file.document | {"model": None} | {f"model.{key}": value for key, value in model.items()}


def _changed_keys(old: Json, new: Json) -> str:
    keys = {
        "adds": [key for key in new if key not in old],
        "changes": [key for key in new if key in old and old[key] != new[key]],
        "drops": [key for key in old if key not in new],
    }
    return "; ".join(f"{verb} {some(map(quoted, found), most=_MOST_KEYS)}" for verb, found in keys.items() if found)
