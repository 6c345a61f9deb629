"""Without its vocabulary, 4.x raises, and 5.x may load a hollow tokenizer that knows only the special tokens."""

from collections.abc import Iterator
from contextlib import suppress

from migrator.errors import FileError
from migrator.formats import names, sentencepiece_model
from migrator.formats.failed_downloads import is_empty, refuse_pointer, refuse_stand_in
from migrator.formats.folder import File, Folder
from migrator.formats.json_vocabulary import json_vocabulary
from migrator.formats.library_lines import library_merges
from migrator.formats.sentencepiece_model import SentencePieceModel
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import LineVocabulary, Vocabulary, refuse_lost_merges
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import stated_automatic_ids
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import LOADERS, SLOW
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.merges import broken_merge
from migrator.rules.support.rule import Problem, Rule, evidence_of

_AGAIN = "Download or copy it again"


def _is_opened(name: str, checked: CheckedFolder) -> bool:
    """Whether some loader's class reads this file. A stray one hurts nobody, and unknown code may read it any way."""
    if name == names.TOKENIZER or checked.folder[name].is_pointer:
        return True
    if classes.has_own_code(checked.folder):
        return name == names.SENTENCEPIECE
    wanted: set[str] = set()
    for loader in LOADERS:
        with suppress(LoadFailure, FileError):
            cls = classes.choose(checked.folder, loader).cls
            wanted.update(cls.files.values())
    return name in wanted or name == names.SENTENCEPIECE or not wanted.intersection(checked.folder.files)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder, damaged = checked.folder, False
    for name, file in folder.files.items():
        if names.is_vocabulary(name) and _is_opened(name, checked):
            try:
                _read_whole(file, checked)
            except FileError as error:
                # Beside a tokenizer.json, the other files serve only the Python class.
                is_spare = name != names.TOKENIZER and names.TOKENIZER in folder
                damaged = damaged or not is_spare
                harm = "`use_fast=False` and converters fail" if is_spare else "transformers cannot load the tokenizer"
                yield Problem(name, evidence_of(error), harm, error.hint or _AGAIN, "warning" if is_spare else None)
    if damaged:
        return
    failures = checked.failures(Cause.NO_VOCABULARY, Cause.FILES_MISSING)
    if failures := [(failure, loaders) for failure, loaders in failures if loaders != SLOW.name]:
        harm = (
            f"transformers {checked.failing(*(failure for failure, _ in failures))} cannot load it, or load it hollow"
        )
        yield Problem(failures[0][0].file, failures[0][0].text, harm, "Put the model's vocabulary files in this folder")


def _read_whole(file: File, checked: CheckedFolder) -> None:
    refuse_pointer(file)
    if file.name == names.TOKENIZER:
        parsed = file.parsed(TokenizerJson)
        _ = parsed.added, stated_automatic_ids(parsed)
        if checked.load_error:  # otherwise the tables are sound, and need not be parsed
            _ = parsed.vocabulary.ids, parsed.vocabulary.merges
    elif file.name == names.VOCAB_JSON:
        _ = file.parsed(json_vocabulary).ids
    elif file.name == names.VOCAB_TXT:
        file.parsed(LineVocabulary)
    elif file.name == names.MERGES:
        refuse_stand_in(file)
        if is_empty(file):
            for vocabulary in _vocabularies_beside(checked.folder):
                refuse_lost_merges(file, vocabulary)
        if (ids := _ids_to_merge(checked)) and (cause := broken_merge(file.parsed(library_merges), ids)):
            raise FileError(cause, file.place)
    elif sentencepiece_model.is_piece_model(file):
        file.parsed(SentencePieceModel)


def _vocabularies_beside(folder: Folder) -> Iterator[Vocabulary]:
    """Those that can be read. A fault in one is reported for that file."""
    with suppress(FileError):
        if names.VOCAB_JSON in folder:
            yield Vocabulary(folder[names.VOCAB_JSON].parsed(json_vocabulary).ids)
        elif names.TOKENIZER in folder:
            yield Vocabulary(folder[names.TOKENIZER].parsed(TokenizerJson).vocabulary.ids)


def _ids_to_merge(checked: CheckedFolder) -> dict[str, int]:
    """The vocabulary that merges.txt must fit. Python-only classes each have a format of their own for that file."""
    with suppress(FileError):  # the fault of another file, which is reported for that one
        best = None if names.TOKENIZER in checked.folder else checked.readings.best
        if best and best.verified and best.cls.rust and best.knows_vocabulary:
            return best.vocabulary.ids
    return {}


RULE = Rule("the class needs a vocabulary and it is absent, cut off or a Git LFS pointer", "error", find, order=12)
