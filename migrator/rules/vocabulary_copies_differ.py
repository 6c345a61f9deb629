"""The Python class and most converters read the separate files, and everything else tokenizer.json."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

import msgspec

from migrator.errors import FileError
from migrator.formats import names
from migrator.formats.failed_downloads import is_empty
from migrator.formats.folder import File
from migrator.formats.json_vocabulary import json_vocabulary
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import LineVocabulary, merges_of
from migrator.readers.transformers.versions import SLOW
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted

# By the two files' digests. A tree is mostly fine-tunes of a few models, which have the same files.
_COMPARED: dict[tuple[bytes, bytes], str | None] = {}


def _are_the_same_lines(merges: File, file: TokenizerJson) -> bool:
    """Settles the usual case without taking each merge apart."""
    written = msgspec.json.decode(file.raw("merges") or b"[]")
    lines = map(" ".join, written) if file.merges_are_pairs else written
    return re.sub(r"\A#version.*\n", "", merges.text).removesuffix("\n") == "\n".join(lines)


def _in_merges(merges: File, file: TokenizerJson) -> str | None:
    if is_empty(merges) or _are_the_same_lines(merges, file):  # vocabulary-missing judges an empty file
        return None
    for rank, pair in enumerate(zip_longest(merges.parsed(merges_of), file.vocabulary.merges or ()), 1):
        if pair[0] != pair[1]:
            shown = [quoted(" ".join(merge)) if merge else "absent" for merge in pair]
            return f"merge {rank:,} is {shown[0]} here, and {shown[1]} in {names.TOKENIZER}"
    return None


def _in_vocabulary(ours: File, file: TokenizerJson) -> str | None:
    ids = ours.parsed(json_vocabulary).ids if ours.name == names.VOCAB_JSON else ours.parsed(LineVocabulary).ids
    theirs = file.vocabulary
    if ids == theirs.ids:
        return None
    # Either file may leave a token to the list of added ones.
    added = {token.content: token_id for token_id, token in file.added}
    here, there = added | ids, added | theirs.ids
    for text in here | there:
        if here.get(text) != there.get(text):
            shown = [f"id {side[text]}" if text in side else "no token" for side in (here, there)]
            return f"{quoted(text)} is {shown[0]} here, and {shown[1]} in {names.TOKENIZER}"
    return None


def _difference(copy: File, whole: File) -> str | None:
    key = copy.parsed(_digest), whole.parsed(_digest)
    if key not in _COMPARED:
        compare = _in_merges if copy.name == names.MERGES else _in_vocabulary
        with suppress(FileError):  # vocabulary-missing reports it
            _COMPARED[key] = compare(copy, whole.parsed(TokenizerJson))
    return _COMPARED.get(key)


def _digest(file: File) -> bytes:
    return hashlib.sha256(file.data).digest()


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file, slow = checked.tokenizer_json, checked.readings.working.get(SLOW)
    if file is None or slow is None or not slow.verified or checked.load_error:
        return
    read = [name for name in (names.VOCAB_JSON, names.VOCAB_TXT, names.MERGES) if name in slow.cls.files.values()]
    for copy in (checked.folder[name] for name in read if name in checked.folder):
        if not copy.is_pointer and (evidence := _difference(copy, checked.folder[names.TOKENIZER])):
            harm = "`use_fast=False`, and converters that read this file, give other ids"
            yield Problem(
                copy.name, evidence, harm, "Keep the one that the model was trained with, and save the other again"
            )


RULE = Rule("vocab.json, vocab.txt or merges.txt says something else than tokenizer.json", "warning", find, order=35)
