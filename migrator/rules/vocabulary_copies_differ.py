"""The Python class and most converters read the separate files, and everything else tokenizer.json."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest

from migrator.errors import FileError
from migrator.formats import names
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import LineVocabulary, json_vocabulary, merges_of
from migrator.readers.transformers.versions import SLOW
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted


def _first_difference(name: str, checked: CheckedFolder, file: TokenizerJson) -> str | None:
    ours, theirs = checked.folder[name], file.vocabulary
    if name == names.MERGES:
        pairs = zip_longest(ours.parsed(merges_of), theirs.merges or ())
        for rank, (one, other) in enumerate(pairs, 1):
            if one != other:
                shown = [quoted(" ".join(merge)) if merge else "absent" for merge in (one, other)]
                return f"merge {rank:,} is {shown[0]} here, and {shown[1]} in {names.TOKENIZER}"
        return None
    ids = ours.parsed(json_vocabulary).ids if name == names.VOCAB_JSON else ours.parsed(LineVocabulary).ids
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


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file, slow = checked.tokenizer_json, checked.readings.working.get(SLOW)
    if file is None or slow is None or not slow.verified or checked.load_error:
        return
    for name in (names.VOCAB_JSON, names.VOCAB_TXT, names.MERGES):
        if name in checked.folder and name in slow.cls.files.values() and not checked.folder[name].is_pointer:
            with suppress(FileError):  # vocabulary-missing reports it
                if evidence := _first_difference(name, checked, file):
                    harm = "`use_fast=False`, and converters that read this file, give other ids"
                    yield Problem(
                        name, evidence, harm, "Keep the one that the model was trained with, and save the other again"
                    )


RULE = Rule("vocab.json, vocab.txt or merges.txt says something else than tokenizer.json", "warning", find, order=35)
