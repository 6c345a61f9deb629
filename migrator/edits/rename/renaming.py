"""Gives tokens new text in every file of a folder, and keeps their ids."""

import dataclasses
import re

from msgspec.structs import replace

from migrator.compare import proof
from migrator.compare.compatibility import is_reserved_slot
from migrator.compare.readings import ignores_normalized, without_normalized
from migrator.edits.rename.renamed_files import Pairs, renamed_file
from migrator.edits.rename.renamed_prompts import refuse_changed_prompts
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import Vocabulary, merges_of
from migrator.model import STANDARD_ROLES
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers import quirks, sources
from migrator.readers.transformers.loader_reading import LoaderReading, Readings
from migrator.readers.transformers.reader import read_all
from migrator.wording import quoted

_MARKER = re.compile(r"(?!<0x[0-9A-F]{2}>$)[<\[].+[>\]]", re.DOTALL)


def renamed(tokenizer: Tokenizer, pairs: Pairs, keeps_template: bool = True) -> Folder:
    """The folder after the renames, proved to differ in nothing else."""
    _refuse_unsafe(tokenizer, pairs)
    folder = tokenizer.folder
    changes = {name: data for name, file in folder.files.items() if (data := renamed_file(file, tokenizer, pairs))}
    after = _with_class_tokens(folder.with_changes(changes), tokenizer.reading, pairs).read_back()
    expected = Readings({loader: _expected(old, pairs) for loader, old in tokenizer.readings.loaded.items()}, {})
    readings = read_all(after)
    # A role that the class supplied is now stated, and takes its entry's `normalized`. Where that is idle, let it.
    for loaded in (expected.loaded, readings.loaded):
        loaded |= {loader: without_normalized(one) for loader, one in loaded.items() if ignores_normalized(one)}
    # Settings and the pipeline hold token text too, and have been renamed with it.
    noticed = proof.noticed(expected, readings, ignore=("setting", "pipeline"))
    proof.refuse(noticed, folder.place, "The class supplies this token itself; rename another, or add a new one")
    if keeps_template:
        refuse_changed_prompts(folder, after, tokenizer.tokens, pairs)
    return after


def _refuse_unsafe(tokenizer: Tokenizer, pairs: Pairs) -> None:
    folder, reading = tokenizer.folder, tokenizer.reading
    in_vocabulary = {old for old in pairs if reading.knows_vocabulary and reading.vocabulary.id_of(old) is not None}
    for merge in _merges(folder) if in_vocabulary else ():
        left, _, right = merge.partition(" ")
        if left in in_vocabulary or right in in_vocabulary or left + right in in_vocabulary:
            old = next(text for text in (left, right, left + right) if text in in_vocabulary)
            raise TokmigError(f"{quoted(old)} cannot be renamed: the merge {quoted(merge)} depends on it", folder.place)
    for old, new in pairs.items():
        if old not in tokenizer.tokens.tokens and not _is_marker(old):
            cause = f"{quoted(old)} is an ordinary token, and text that holds it would encode differently"
            raise TokmigError(cause, folder.place, "Rename an added token or an unused slot")
        if quirks.looks_up_by_name(reading.cls, old):
            raise TokmigError(f"{quoted(old)} cannot be renamed: {reading.cls.name} looks it up by name", folder.place)
        if old in in_vocabulary and names.VOCAB_TXT in folder and (new != new.strip() or len(new.splitlines()) > 1):
            raise TokmigError(f"{names.VOCAB_TXT} cannot hold {quoted(new)}, for its white space", folder.place)


def _merges(folder: Folder) -> list[str]:
    if file := sources.tokenizer_json(folder):
        return file.merges
    return folder[names.MERGES].parsed(merges_of) if names.MERGES in folder else []


def _is_marker(text: str) -> bool:
    return _MARKER.fullmatch(text) is not None or is_reserved_slot(text)


def _with_class_tokens(folder: Folder, old: LoaderReading, pairs: Pairs) -> Folder:
    """Writes out what the class supplied under the old name, which it would otherwise go on supplying."""
    declared = folder.config if names.DECODER in folder.config else folder.config | folder.json(names.MAP)
    keys: Json = {
        f"{role}_token": pairs[old.roles[role]]
        for role in STANDARD_ROLES
        if old.roles.get(role) in pairs and f"{role}_token" not in declared
    }
    listed = [pairs.get(text, text) for text in old.listed]
    if listed != list(old.listed) and not declared.get(names.LIST) and not isinstance(declared.get(names.EXTRA), list):
        keys[names.LIST] = listed
    keys |= quirks.settings_for_list(old.cls, old.listed, listed)
    return folder.with_json(names.CONFIG, folder.config | keys) if keys else folder


def _expected(old: LoaderReading, pairs: Pairs) -> LoaderReading:
    vocabulary = old.vocabulary
    if old.knows_vocabulary:
        vocabulary = Vocabulary({pairs.get(text, text): token_id for text, token_id in vocabulary.ids.items()})
    return dataclasses.replace(
        old,
        roles={role: pairs.get(text, text) for role, text in old.roles.items()},
        listed=tuple(pairs.get(text, text) for text in old.listed),
        table={i: replace(token, content=pairs.get(token.content, token.content)) for i, token in old.table.items()},
        matching_quirks={pairs.get(text, text): oddity for text, oddity in old.matching_quirks.items()},
        vocabulary=vocabulary,
    )
