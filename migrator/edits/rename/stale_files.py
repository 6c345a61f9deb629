"""The files beside a tokenizer that were made from it, and that a rename leaves out of date."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress

from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import is_gguf_name
from migrator.templating import token_text
from migrator.wording import quoted, some

_TARGETS = {
    "Modelfile": "ollama",
    "gguf_metadata.json": "gguf",
    "gguf_new_metadata.sh": "gguf",
    "special_tokens.md": "markdown",
    "special_tokens.py": "tiktoken",
}
_TEXT = (".md", ".json", ".py", ".sh", ".txt", ".yaml", ".yml", ".jinja", ".toml", "Modelfile")
_BYTES_SEARCHED = 20_000_000


def notes_on_stale_files(folder: Folder, old: str, tokens: list[str], copies: list[str]) -> Iterator[str]:
    """`tokens` are the added tokens now. `copies` are the tokenizers in folders below this one."""
    place = shlex.quote(folder.place)
    for name in filter(is_gguf_name, sorted(folder.others)):
        command = f"tokmig generate {place} --onto {shlex.quote(folder.others[name].place)} --out DIR"
        yield f"{name} is not changed; for a copy with the new name, run `{command}`"
    stale = [name for name in sorted(folder.others) if name.endswith(_TEXT) and _spells(folder, name, old, tokens)]
    for name, target in _TARGETS.items():
        # A Modelfile names only a few tokens. The others list all of them, perhaps as a range.
        if name in (stale if name == "Modelfile" else folder.others):
            yield f"{name} is out of date; make it again with `tokmig generate {place} --target {target} --out DIR`"
    if by_hand := [name for name in stale if name not in _TARGETS]:
        yield f"{quoted(old)} is still in {some(by_hand)}, which tokmig does not edit"
    if copies:
        yield f"the tokenizers in {some(copies)} are not changed; rename the token in each"


def _spells(folder: Folder, name: str, old: str, tokens: list[str]) -> bool:
    spellings = {old, json.dumps(old)[1:-1], ascii(old)[1:-1], old.replace("|", "\\|")}
    with suppress(OSError), folder.others[name].open() as stream:
        text = stream.read(_BYTES_SEARCHED).decode(errors="replace")
        return any(token_text.holds(text, spelling, tokens) for spelling in spellings)
    return False
