"""Makes the header that holds a source's tokens, roles and templates."""

from dataclasses import replace
from typing import NamedTuple

from migrator.compare.gguf_contents import Contents, contents_of
from migrator.compare.gguf_proof import proved
from migrator.edits import automatic_tokens
from migrator.edits.gguf import notes, roles, templates
from migrator.edits.gguf.tokens import TokenList
from migrator.formats.gguf import keys
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.gguf.header import Header
from migrator.model import TokenSet
from migrator.preset.source import Source
from migrator.readers.llama_cpp.reader import read_gguf
from migrator.readers.llama_cpp.tokenizer import GgufTokenizer


class Mended(NamedTuple):
    """`start` is all that comes before the tensor data, or None where the file needs no change."""

    start: bytes | None
    notes: list[str]


def source_contents(source: Source) -> Contents:
    tokens, base, automatic_ids = source.tokens, source.base, None
    if base:
        flags = {key: value for key, value in tokens.settings.items() if base.tokens.settings.get(key) != value}
        automatic_ids = automatic_tokens.wanted_ids(base.reading, tokens, flags)
    return contents_of(tokens, base or source.gguf_base, automatic_ids)


def mended(source: Source, file: GgufFolder) -> Mended:
    old, contents = read_gguf(file), source_contents(source)
    header, carried = _planned(source, contents, file)
    start, is_same = header.as_bytes(), header.values == old.header.values
    del header  # which holds a copy of the token list
    new, cautions = proved(start, carried, old)
    cautions += notes.on_what_is_left_out(contents, new)
    if is_same:
        return Mended(None, ["the file needs no change", *cautions])
    return Mended(start, [*notes.on_changes(old, new), *cautions])


def _planned(source: Source, contents: Contents, file: GgufFolder) -> tuple[Header, Contents]:
    """The new header, and as much of `contents` as a GGUF file can carry."""
    old, base = read_gguf(file), source.base or source.gguf_base
    before = base.tokens if base else TokenSet()
    reflagged = [i for i, token in contents.added.items() if before.table.get(i, token).special != token.special]
    reflagged += [i for i in before.table if i not in contents.added and i in contents.texts]
    token_list = TokenList(contents, old, _rows(file), reflagged)

    # Each step asks what llama.cpp makes of the steps before it.
    draft = old.changed(token_list.changes())
    dropped = [keys.ROLE_ALIASES.get(role, role) for role in before.roles if role not in source.tokens.roles]
    role_ids = roles.role_ids(contents, draft, dropped)
    draft = draft.changed(roles.role_changes(role_ids, contents, draft))
    carried = replace(
        contents,
        stop_ids=[token_id for token_id in contents.stop_ids if token_id in draft.stop_ids],
        automatic={role: ids for role, ids in contents.automatic.items() if roles.can_state(role, ids, draft)},
        templates=_templates(source, contents.templates, file, token_list.renames),
    )
    header = draft.header.changed(roles.flag_changes(carried, draft))
    if carried.templates != file.templates:
        header = header.changed(keys.template_changes(header, carried.templates))
    return header, carried


def _rows(file: GgufFolder) -> int | None:
    """The tokens that the model has room for. A file that holds only a vocabulary need not say."""
    if file.embedding_rows is not None:
        return file.embedding_rows
    if any(header.tensors for header in file.headers.values()):
        return len(read_gguf(file).vocabulary.texts)
    rows: int | None = file.header.get(keys.vocabulary_size(file.header), int)
    return None if rows is None else min(rows, len(read_gguf(file).vocabulary.texts))


def _templates(source: Source, wanted: dict[str, str], file: GgufFolder, renames: dict[str, str]) -> dict[str, str]:
    """A template that was written for the old names gets the new ones."""
    base = source.base or source.gguf_base
    if not wanted or (base is None and wanted == file.templates):
        return templates.renamed(file.templates, renames, GgufTokenizer(file, read_gguf(file)).tokens, file.place)
    if base and source.tokens.settings.get("chat_template") == base.tokens.settings.get("chat_template"):
        wanted = templates.renamed(wanted, source.renames, base.tokens, base.folder.place)
    new = {name: text for name, text in wanted.items() if file.templates.get(name) != text}
    templates.refuse_broken(new, source.tokens.roles, source.name)
    return wanted
