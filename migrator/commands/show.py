"""`tokmig show`."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, overload

from msgspec import Struct
from msgspec.structs import replace

from migrator.formats import config_tokens, names
from migrator.locations.locate import PathLike, locate_one
from migrator.model import Token, TokenSet
from migrator.preset.source import open_source, preset_path
from migrator.preset.token_table import Row, rows_of
from migrator.readers.llama_cpp.tokenizer import GgufTokenizer, tokenizer_of
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import sources
from migrator.wording import counted, some, some_tokens

if TYPE_CHECKING:
    from migrator.commands.show_chat import ChatOverview

_SHORTEST_FOLDED_RUN = 3


class Overview(Struct):
    """`role_origins` and each row's `origin` name the file that a role or a token came from."""

    path: str
    tokens: TokenSet
    rows: list[Row]
    role_origins: dict[str, str]
    notes: list[str]
    is_preset: bool = False


@overload
def show(path: PathLike, *, chat: Literal[False] = False) -> Overview: ...
@overload
def show(path: PathLike, *, chat: Literal[True]) -> "ChatOverview": ...
def show(path: PathLike, *, chat: bool = False) -> "Overview | ChatOverview":
    """The roles, ids and flags of a tokenizer or a preset. With `chat`, sample conversations as it renders them."""
    if chat:
        from migrator.commands.show_chat import show_chat

        return show_chat(path)
    path = os.fspath(path)
    if not preset_path(path):
        tokenizer = tokenizer_of(locate_one(path).open_any())
        return _of_gguf(tokenizer, path) if isinstance(tokenizer, GgufTokenizer) else _of_tokenizer(tokenizer, path)
    source = open_source(path)
    base = source.base.tokens if source.base else TokenSet()
    tokens = source.tokens
    rows = rows_of(tokens, _SHORTEST_FOLDED_RUN, lambda text: "base" if text in base.tokens else "preset")
    origins = {role: "base" if base.roles.get(role) == text else "preset" for role, text in tokens.roles.items()}
    return Overview(path, tokens, list(rows), origins, list(source.notes), is_preset=True)


def _of_gguf(tokenizer: GgufTokenizer, path: str) -> Overview:
    folder, reading, tokens = tokenizer.folder, tokenizer.reading, tokenizer.tokens
    stops = [i for i in reading.stop_ids if i in tokens.table and i != reading.role_id("eos")]
    tokens = replace(tokens, stop=tuple(tokens.table[i].content for i in stops))
    origins = {
        role: folder.name if reading.stated_role_ids.get(role) == reading.role_id(role) else "llama.cpp default"
        for role in tokens.roles
    }
    notes = [f"as {reading.built_by} reads it"]
    if ordinary := [reading.vocabulary.texts[i] for i in reading.stop_ids if i not in tokens.table]:
        notes.append(f"it also stops at the ordinary {some_tokens(ordinary)}")
    if fillers := reading.vocabulary.fillers:
        notes.append(f"{counted(len(fillers), 'unused id')} can take new tokens")
    if folder.missing_parts:
        notes.append(f"the model is split, and lacks {some(folder.missing_parts)}")
    return Overview(path, tokens, list(rows_of(tokens, _SHORTEST_FOLDED_RUN, lambda _: folder.name)), origins, notes)


def _of_tokenizer(tokenizer: Tokenizer, path: str) -> Overview:
    folder, reading = tokenizer.folder, tokenizer.reading
    # The flags as the loader has them, where the model would call every role special.
    as_read: dict[str, Token] = {token.content: token for _, token in sorted(reading.table.items())}
    tokens = replace(tokenizer.tokens, tokens=as_read)
    live = (names.CONFIG,) if names.DECODER in folder.config else (names.MAP, names.CONFIG)

    def role_origin(role: str) -> str:
        key = f"{role}_token"
        held = (name for name in live if key in folder.json(name) or key in (folder.json(name).get(names.EXTRA) or ()))
        return next(held, "class default")

    working = [loader.name for loader in tokenizer.readings.working]
    notes = [f"as transformers {reading.loader.name} reads it"]
    if reading.refusal:
        notes = [f"AutoTokenizer cannot load this as it stands: {reading.refusal}"]
    elif failing := [
        loader.name for loader in tokenizer.readings.loaded | tokenizer.readings.failures if loader.name not in working
    ]:
        notes.append(f"{some(failing)} cannot load it; `tokmig check` says why")
    rows = rows_of(tokens, _SHORTEST_FOLDED_RUN, _token_origins(tokenizer, live))
    return Overview(path, tokens, list(rows), {role: role_origin(role) for role in tokens.roles}, notes)


def _token_origins(tokenizer: Tokenizer, live: tuple[str, ...]) -> Callable[[str], str]:
    """Later files win, as they do in the loaders."""
    folder = tokenizer.folder
    origins: dict[str, str] = {}
    for name in reversed(live):
        origins |= dict.fromkeys(config_tokens.named_texts(folder.json(name)), name)
    if names.MAP in live:
        origins |= dict.fromkeys(folder.json(names.ADDED), names.ADDED)
    if file := sources.tokenizer_json(folder):
        origins |= {token.content: names.TOKENIZER for _, token in file.added}
    if names.MAP not in live:
        origins |= dict.fromkeys(config_tokens.pinned_texts(folder.config), names.CONFIG)
    return lambda text: origins.get(text, "class default")
