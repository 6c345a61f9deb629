"""Writes tokens, roles and the special list into every file that records them."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from migrator.formats import config_tokens, names, spelling
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import EXTRA, LIST, OWN_ROLES
from migrator.model import STANDARD_ROLES, Token, TokenSet
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import sources


def with_roles(config: Json, roles: Mapping[str, str | None]) -> Json:
    """4.57 takes a model's own roles from the dict, and some processors from the top level."""
    config = config | {f"{role}_token": text for role, text in roles.items()}
    if own := {f"{role}_token": text for role, text in roles.items() if role not in STANDARD_ROLES}:
        present = config.get(EXTRA)
        config[EXTRA] = (present if isinstance(present, dict) else {}) | own
        if isinstance(config.get(OWN_ROLES), dict):
            config[OWN_ROLES] = config[OWN_ROLES] | own
    return config


def with_list(config: Json, listed: Sequence[str]) -> Json:
    """Tokens that are listed already keep their spelling."""
    spelt = {spelling.text_of(item): item for item in reversed(config.get(LIST) or ())}
    config = config | ({LIST: [spelt.get(text, text) for text in listed]} if listed or LIST in config else {})
    if isinstance(config.get(EXTRA), list):
        config[EXTRA] = list(listed)
    return config


def declared(
    folder: Folder, table: Mapping[int, Token], roles: Mapping[str, str | None], listed: Sequence[str] | None
) -> Folder:
    """The folder, which must have a decoder, with these entries and roles set, and this list if one is given."""
    config = config_tokens.with_pins(with_roles(folder.config, roles), table)
    if listed is not None:
        config = with_list(config, listed)
    config = config_tokens.with_strings(config, {token.content for token in table.values()})
    folder = folder.with_json(names.CONFIG, config)
    if file := sources.tokenizer_json(folder):
        texts = {token.content for token in table.values()}
        entries = {i: token for i, token in file.added if token.content not in texts} | dict(table)
        members: Json = {"added_tokens": file.with_added(entries)}
        if isinstance(stated := file.document.get("role_to_token"), dict):
            named = {key: roles.get(key.removesuffix("_token"), text) for key, text in stated.items()}
            members["role_to_token"] = {key: text for key, text in named.items() if text}
        pad = next((i for i, token in entries.items() if token.content == roles.get("pad")), None)
        if file.document.get("padding") and pad is not None:
            members["padding"] = file.document["padding"] | {"pad_id": pad, "pad_token": roles["pad"]}
        folder = file.in_folder(folder, members)
    return folder


def without_tokens(folder: Folder, texts: Collection[str]) -> Folder:
    """The folder with these added tokens in no table or list. None of them may have a role, and later ids move."""

    def kept(items: list[Any]) -> list[Any]:
        return [item for item in items if spelling.text_of(item) not in texts]

    for name in (names.CONFIG, names.MAP):
        old = folder.json(name)
        new = old | {key: kept(old[key]) for key in (LIST, EXTRA) if isinstance(old.get(key), list)}
        new = config_tokens.without_pins(new, texts) if names.DECODER in new else new
        folder = folder.with_json(name, new) if new != old else folder
    if any(text in texts for text in folder.json(names.ADDED)):
        added = {text: token_id for text, token_id in folder.json(names.ADDED).items() if text not in texts}
        folder = folder.with_json(names.ADDED, added)
    file = sources.tokenizer_json(folder)
    if file and any(token.content in texts for _, token in file.added):
        folder = file.in_folder(folder, {"added_tokens": kept(file.document["added_tokens"])})
    return folder


def legacy_map(tokens: TokenSet, as_objects: Collection[str] = ()) -> Json:
    """A token is an object where that is asked for, or where a string would lose its flags."""

    def spelt(text: str, as_object: bool) -> str | Json:
        token = tokens.tokens[text]
        return spelling.as_map_object(token) if as_object or token != Token(text) else text

    found: Json = {f"{role}_token": spelt(text, role in as_objects) for role, text in tokens.roles.items()}
    if tokens.listed:
        found[LIST] = [spelt(text, "list" in as_objects) for text in tokens.listed]
    return dict(sorted(found.items()))


def added_ids(tokens: TokenSet, vocabulary_size: int | None) -> dict[str, int]:
    return {text: tokens.ids[text] for text in tokens.tokens if tokens.ids.get(text, -1) >= (vocabulary_size or 0)}


def legacy_files(tokenizer: Tokenizer, tokens: TokenSet, as_objects: Collection[str] = ()) -> dict[str, Json]:
    """The map and added_tokens.json that belong in this tokenizer's folder."""
    folder, size = tokenizer.folder, _plain_size(tokenizer, tokens)
    if names.SENTENCEPIECE in folder:
        as_objects = [*as_objects, "list"]  # Ollama crashes on strings there
    return {names.MAP: legacy_map(tokens, as_objects), names.ADDED: added_ids(tokens, size)}


def _plain_size(tokenizer: Tokenizer, tokens: TokenSet) -> int | None:
    """The id from which added_tokens.json must hold the tokens, since the plain vocabulary file does not."""
    plain, size = tokenizer.plain_reading, tokens.vocabulary_size
    if not plain.knows_vocabulary:
        return min(tokenizer.folder.json(names.ADDED).values(), default=None)
    # A file that holds the token at the vocabulary's last id is long enough, and need not be counted.
    if size and (last := tokens.table.get(size - 1)) and plain.vocabulary.id_of(last.content) == size - 1:
        return size
    return plain.vocabulary.size


def with_legacy_files(folder: Folder) -> Folder:
    """The folder, which must have a decoder, with the legacy files that it has made to agree with its config."""
    tokenizer = Tokenizer.of(folder)
    for name, value in legacy_files(tokenizer, tokenizer.tokens).items():
        folder = folder.with_json(name, value) if name in folder else folder
    return folder
