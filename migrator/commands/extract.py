"""`tokmig extract`."""

import os
from dataclasses import replace

from migrator.compare import proof
from migrator.locations.locate import HUB, PathLike, locate_one
from migrator.model import TokenSet
from migrator.preset import layers
from migrator.preset.expand import expansion_of
from migrator.preset.extraction import preset_for
from migrator.preset.to_yaml import to_yaml
from migrator.readers.llama_cpp.tokenizer import tokenizer_of
from migrator.readers.tokenizer import Tokenizer
from migrator.results import Result
from migrator.writing.delivery import Delivery


def extract(path: PathLike, *, out: PathLike | None = None, force: bool = False) -> str:
    """The shortest readable preset for a tokenizer. With `out`, it is also written to that file."""
    text = preset_text(os.fspath(path), None if out is None else os.fspath(out))
    if out is not None:
        save(text, os.fspath(out), force, Delivery())
    return text


def preset_text(path: str, out: str | None) -> str:
    location = locate_one(path)
    tokenizer = tokenizer_of(location.open_any())
    # No release can be made of a GGUF file, so its preset states the ids itself.
    base = location.place if isinstance(tokenizer, Tokenizer) and tokenizer.has_vocabulary else None
    if base and not (os.path.isabs(base) or base.startswith(HUB)):
        # A base is relative to its preset, and printed text may be saved anywhere.
        base = os.path.relpath(base, os.path.dirname(out) or os.curdir) if out else os.path.abspath(base)
    text = to_yaml(preset_for(tokenizer, base))
    # The text must give the same tokens back on its own, with no base to fill in what it leaves out.
    again = expansion_of([layers.layer_of(text, "the extracted preset")], None).tokens
    old, new = _essence(tokenizer.tokens), _essence(again)
    proof.refuse([f"its {part} would not come back the same" for part in old if old[part] != new[part]], path)
    return text


def _essence(tokens: TokenSet) -> dict[str, object]:
    settings = repr(sorted(tokens.settings.items()))  # by spelling, since NaN equals nothing
    return {
        "tokens": tokens.tokens,
        "ids": tokens.table,
        "roles": tokens.roles,
        "list": tokens.listed,
        "config": settings,
    }


def save(text: str, out: str, force: bool, delivery: Delivery) -> Result:
    return replace(delivery, command="extract").save(out, text, Result(out, "extracted"), force)
