"""Makes the new header, and proves it by reading it back."""

import io
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from migrator.compare import proof
from migrator.compare.gguf import differences_from
from migrator.compare.gguf_contents import Contents, contents_of
from migrator.edits import automatic_tokens
from migrator.edits.gguf import roles, templates
from migrator.edits.gguf.tokens import TokenList
from migrator.errors import TokmigError
from migrator.formats.gguf import keys
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.gguf.header import Header
from migrator.formats.gguf.parser import read_header
from migrator.model import TokenSet
from migrator.preset.source import Source
from migrator.readers.llama_cpp.load_faults import load_faults
from migrator.readers.llama_cpp.reader import GgufReading, read_gguf, reading_of
from migrator.readers.llama_cpp.tokenizer import GgufTokenizer
from migrator.wording import quoted, some, some_tokens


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
    base = source.base or source.gguf_base
    before = base.tokens if base else TokenSet()
    reflagged = [i for i, token in contents.added.items() if before.table.get(i, token).special != token.special]
    reflagged += [i for i in before.table if i not in contents.added and i in contents.texts]
    token_list = TokenList(contents, old, _rows(file), reflagged)
    notes = list(token_list.notes())

    # Each step asks what llama.cpp makes of the steps before it.
    draft = reading_of(old.header.changed(token_list.changes()))
    dropped = [keys.ROLE_ALIASES.get(role, role) for role in before.roles if role not in source.tokens.roles]
    role_ids = roles.role_ids(contents, draft, dropped)
    draft = reading_of(draft.header.changed(roles.role_changes(role_ids, contents, draft)))
    notes += _left_out(contents, draft)
    contents = replace(
        contents,
        stop_ids=[token_id for token_id in contents.stop_ids if token_id in draft.stop_ids],
        automatic={role: ids for role, ids in contents.automatic.items() if roles.can_state(role, ids, draft)},
        templates=_templates(source, contents, file, token_list.renames, notes),
    )
    header = draft.header.changed(roles.flag_changes(contents, draft))
    if contents.templates != file.templates:
        header = header.changed(keys.template_changes(header, contents.templates))
    is_same = header.values == old.header.values
    start = header.as_bytes()
    notes += _prove(start, contents, old)
    return Mended(None, ["the file needs no change", *notes]) if is_same else Mended(start, notes)


def _rows(file: GgufFolder) -> int | None:
    """The tokens that the model has room for. A file that holds only a vocabulary need not say."""
    if file.embedding_rows is not None:
        return file.embedding_rows
    if any(header.tensors for header in file.headers.values()):
        return len(read_gguf(file).vocabulary.texts)
    rows: int | None = file.header.get(keys.vocabulary_size(file.header), int)
    return None if rows is None else min(rows, len(read_gguf(file).vocabulary.texts))


def _templates(
    source: Source, contents: Contents, file: GgufFolder, renames: dict[str, str], notes: list[str]
) -> dict[str, str]:
    """A template that was written for the old names gets the new ones."""
    base, wanted = source.base or source.gguf_base, contents.templates
    if not wanted or (base is None and wanted == file.templates):
        notes += ["the source has no chat template, so the file keeps its own"] * bool(file.templates and not wanted)
        return templates.renamed(file.templates, renames, GgufTokenizer(file, read_gguf(file)).tokens, file.place)
    if base and source.tokens.settings.get("chat_template") == base.tokens.settings.get("chat_template"):
        wanted = templates.renamed(wanted, source.renames, base.tokens, base.folder.place)
    new = {name: text for name, text in wanted.items() if file.templates.get(name) != text}
    templates.refuse_broken(new, source.tokens.roles, source.name)
    if gone := [name for name in file.templates if name not in wanted]:
        notes.append(f"dropped the chat template {some_tokens(gone)}, which the source does not have")
    return wanted


def _left_out(contents: Contents, draft: GgufReading) -> Iterator[str]:
    if endless := [contents.texts[i] for i in contents.stop_ids if i not in draft.stop_ids]:
        yield f"no key can make llama.cpp stop at {some_tokens(endless)}; give it to the server as a stop string"
    borrowed = [r for r, i in draft.stated_role_ids.items() if r.startswith("fim_") and i in contents.stop_ids]
    if borrowed := [role for role in borrowed if role not in contents.role_ids]:
        yield f"the keys for eos, eot and eom are taken, so further stop tokens are stated as {some(borrowed)}"
    for role, ids in contents.automatic.items():
        if not roles.can_state(role, ids, draft):
            side = "before" if role == "bos" else "after"
            yield f"GGUF cannot state the ids that the source puts {side} a text, {list(ids)}"


def _prove(start: bytes, contents: Contents, old: GgufReading) -> list[str]:
    """Gives notes on what differs from the source and is not this edit's to change."""
    before = old.header
    size = len(start) + max(0, before.file_size - before.data_start)
    after = read_header(io.BytesIO(start), before.place, size)
    new = reading_of(after)
    if faults := [fault for fault in load_faults(new) if fault not in load_faults(old)]:
        raise TokmigError(f"llama.cpp would not load the result: {faults[0]}", before.place)

    differences = differences_from(contents, new)
    flaws: list[object] = [difference for difference in differences if difference.aspect != "score"]
    flaws += [f"{quoted(key)} would change" for key in _changed_keys(before, after) if not keys.is_mended(key, before)]
    if after.tensor_bytes != before.tensor_bytes or after.data_start != len(start):
        flaws.append("the tensors would move")
    if contents.vocabulary is None:
        kept = [i for i in range(min(len(old.vocabulary.texts), len(new.vocabulary.texts))) if i not in contents.texts]
        for part in ("texts", "types"):
            one, other = getattr(old.vocabulary, part), getattr(new.vocabulary, part)
            flaws += [f"id {i} would change" for i in kept if one[i] != other[i]]
    proof.refuse(flaws, before.place)
    has_other_scores = any(difference.aspect == "score" for difference in differences)
    return ["the file keeps its own scores, which are not the source's; see `tokmig verify`"] * has_other_scores


def _changed_keys(before: Header, after: Header) -> list[str]:
    return [key for key in {**before.values, **after.values} if before.values.get(key) != after.values.get(key)]
