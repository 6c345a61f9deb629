"""Which format a file beside the configs is in."""

import re
from enum import Enum, auto

from migrator.formats import names
from migrator.formats.folder import File, FileChanges, Folder
from migrator.formats.sentencepiece_model import is_tiktoken

# A config's `fast_tokenizer_files` can name versions such as tokenizer.4.0.0.json.
_TOKENIZER = re.compile(r"tokenizer(\.\d[\w.]*)?\.json")
_PIECES_OR_RANKS = re.compile(r".*\.(model(\.v\w+)?|spm|tiktoken)")


class Kind(Enum):
    TOKENIZER = auto()
    ID_OBJECT = auto()
    LINES = auto()
    MERGES = auto()
    PIECES = auto()
    RANKS = auto()
    OTHER = auto()


def is_utf16_lines(file: File) -> bool:
    """Whether this is a vocabulary, merges or ranks in lines, saved as UTF-16."""
    return file.is_utf16 and kind_of(file) in (Kind.LINES, Kind.MERGES, Kind.RANKS)


def in_plain_utf8(folder: Folder) -> FileChanges:
    """The tokenizer's files that no loader opens in their present encoding, saved anew."""
    in_json = (names.CONFIG, names.MAP, names.ADDED, names.TOKENIZER, names.VOCAB_JSON, names.TEKKEN)
    in_lines = (names.VOCAB_TXT, names.MERGES, names.SENTENCEPIECE)
    return {
        name: file.utf8
        for name, file in folder.files.items()
        if (name in in_json and not file.is_plain_utf8) or (name in in_lines and is_utf16_lines(file))
    }


def kind_of(file: File) -> Kind:
    name = file.name
    if _TOKENIZER.fullmatch(name):
        return Kind.TOKENIZER
    if name == names.MERGES:
        return Kind.MERGES
    if _PIECES_OR_RANKS.fullmatch(name):
        return Kind.RANKS if is_tiktoken(file) else Kind.PIECES
    if "vocab" in name and name.endswith((".json", ".txt")):
        return Kind.LINES if name.endswith(".txt") else Kind.ID_OBJECT
    return Kind.OTHER
