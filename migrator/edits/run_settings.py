"""`tokenizers` saves the truncation and padding of its last call, and applies them again in whoever loads the file."""

from migrator.compare.proof import Allow
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers import sources
from migrator.readers.transformers.reader import read_all

ALLOWED = Allow(["setting"])


def fixed_length(padding: Json | None) -> int | None:
    strategy = (padding or {}).get("strategy")
    return strategy.get("Fixed") if isinstance(strategy, dict) else None


def without_run_settings(folder: Folder, *, keep_truncation: bool = False, any_padding: bool = False) -> Folder:
    """The folder with no truncation in its tokenizer.json, and no padding to a fixed length, or none at all."""
    file = sources.tokenizer_json(folder)
    if file is None:
        return folder
    members: Json = {}
    if file.document.get("truncation") and not keep_truncation:
        members["truncation"] = None
    padding = file.document.get("padding")
    if padding and (any_padding or fixed_length(padding) is not None):
        members["padding"] = None
    return _with_settings_of(folder, file.in_folder(folder, members)) if members else folder


def _with_settings_of(old: Folder, new: Folder) -> Folder:
    """transformers takes the sides and the pad token from that file where the config has none, so those are kept."""
    before, after = read_all(old).best, read_all(new).best
    if before is None or after is None:
        return new
    sides = ("padding_side", "truncation_side")
    kept = {key: before.settings[key] for key in sides if before.settings.get(key) != after.settings.get(key)}
    if "pad" in before.roles and "pad" not in after.roles:
        kept["pad_token"] = before.roles["pad"]
    return new.with_json(names.CONFIG, new.config | kept) if kept else new
