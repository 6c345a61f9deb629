"""Gives tokens new text in every file of a folder, and keeps their ids."""

import re

from migrator.compare.proof import Allow, Edit
from migrator.edits.rename.leftovers import refuse_leftovers
from migrator.edits.rename.renamed_files import Pairs, renamed_file
from migrator.edits.rename.renamed_prompts import refuse_changed_prompts
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.library_lines import is_one_line
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.model import STANDARD_ROLES
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.wording import quoted

_MARKER = re.compile(r"(?!<0x[0-9A-F]{2}>$)[<\[].+[>\]]", re.DOTALL)


def renamed(edit: Edit, pairs: Pairs, keeps_template: bool = True) -> Edit:
    folder = edit.folder
    tokenizer = Tokenizer.of(folder)
    _refuse_unsafe(tokenizer, pairs)
    changes = {name: data for name, file in folder.files.items() if (data := renamed_file(file, tokenizer, pairs))}
    after = _with_class_tokens(folder.with_changes(changes), tokenizer.reading, pairs)
    listed = [pairs.get(text, text) for text in tokenizer.reading.listed]
    allowed = Allow(
        ["setting"], rows=family_of(tokenizer.reading.cls).settings_for_list(tokenizer.reading.listed, listed)
    )
    hint = (
        "The tokenizer's class may supply this token itself. "
        "Try again after `tokmig migrate --portable`, or add a new token instead"
    )
    edit = edit.then(after, allowed, renames=pairs, hint=hint)
    refuse_leftovers(edit.folder, pairs, [pairs.get(text, text) for text in tokenizer.tokens.tokens], keeps_template)
    if keeps_template:
        refuse_changed_prompts(folder, edit.folder, tokenizer.tokens, pairs)
    return edit


def _refuse_unsafe(tokenizer: Tokenizer, pairs: Pairs) -> None:
    folder, reading = tokenizer.folder, tokenizer.reading
    in_vocabulary = {old for old in pairs if reading.knows_vocabulary and reading.vocabulary.id_of(old) is not None}
    lines = None if names.TOKENIZER in folder else folder.files.get(names.VOCAB_TXT)
    if in_vocabulary and lines and is_one_line(lines):
        cause = "the lines end in carriage returns alone, so transformers 5 reads them all as one token"
        raise TokmigError(cause, lines.place, "Run `tokmig check --fix` first")
    for left, right in reading.vocabulary.merges or () if in_vocabulary else ():
        if left in in_vocabulary or right in in_vocabulary or left + right in in_vocabulary:
            old = next(text for text in (left, right, left + right) if text in in_vocabulary)
            raise TokmigError(
                f"{quoted(old)} cannot be renamed: the merge {quoted(left + ' ' + right)} depends on it", folder.place
            )
    for old, new in pairs.items():
        if old not in tokenizer.tokens.tokens and not _is_marker(old):
            cause = f"{quoted(old)} is an ordinary token, and text that holds it would encode differently"
            raise TokmigError(cause, folder.place, "Rename an added token or an unused slot")
        if family_of(reading.cls).looks_up_by_name(reading.cls, old):
            raise TokmigError(f"{quoted(old)} cannot be renamed: {reading.cls.name} looks it up by name", folder.place)
        if old in in_vocabulary and names.VOCAB_TXT in folder and (new != new.strip() or len(new.splitlines()) > 1):
            raise TokmigError(f"{names.VOCAB_TXT} cannot hold {quoted(new)}, for its white space", folder.place)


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
    keys |= family_of(old.cls).settings_for_list(old.listed, listed)
    return folder.with_json(names.CONFIG, folder.config | keys) if keys else folder
