"""From the files that a commit changes to the tokenizer folders that they belong to."""

import os
from collections.abc import Iterable

from migrator.formats import names
from migrator.locations.location import holds_tokenizer


def tokenizer_files(changed: Iterable[str]) -> list[str]:
    """For each tokenizer that is affected, one file that stands for its folder alone, and not for the tree below."""
    found: dict[str, str | None] = {}
    for path in changed:
        directory, name = os.path.split(path)
        if os.path.basename(directory) == names.MORE_TEMPLATES:
            directory, name = os.path.dirname(directory), f"{names.MORE_TEMPLATES}/{name}"
        if directory not in found and (names.belongs_to_tokenizer(name) or name.endswith(".safetensors")):
            found[directory] = _file_for(directory)
    return [file for file in found.values() if file]


def _file_for(directory: str) -> str | None:
    """None where there is no tokenizer: many other things are called config.json."""
    entries = os.listdir(directory or os.curdir) if os.path.isdir(directory or os.curdir) else []
    if not holds_tokenizer(entries):
        return None
    return os.path.join(directory, min(names.MARKERS.intersection(entries), default=names.MODEL_CONFIG))
