"""`--vocab` and `--first-id`: ids for a folder that has no vocabulary."""

import os

from migrator.errors import UnknownIds
from migrator.formats import model_configs, names
from migrator.formats.folder import File, Folder
from migrator.formats.vocabulary import StatedVocabulary, Vocabulary
from migrator.locations import sniff
from migrator.locations.locate import locate_one
from migrator.readers.transformers import classes
from migrator.readers.transformers.families import VERIFIED
from migrator.readers.transformers.families.family import Call
from migrator.readers.transformers.loader_reading import LoaderReading
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.readers.transformers.reader import read_best
from migrator.readers.transformers.sources import BorrowedIds, pieces_for
from migrator.readers.transformers.versions import REFERENCES
from migrator.wording import quoted


def numbered_from(first_id: int) -> BorrowedIds:
    return BorrowedIds(StatedVocabulary({}, first_id), [])


def refuse_contradicted(folder: Folder, reading: LoaderReading) -> None:
    """Counting is right only for tokens past the vocabulary, and the model's config may show that a role's is not."""
    settings = model_configs.text_settings(folder)
    for role, text in reading.roles.items():
        stated, counted = model_configs.as_ids(settings.get(f"{role}_token_id")), reading.ids.get(text)
        if stated and counted not in stated and text not in folder.json(names.ADDED):
            cause = f"`--first-id` would make {quoted(text)} {counted}, but {names.MODEL_CONFIG} says {stated[0]}"
            raise UnknownIds(cause, folder.place, "Give the vocabulary with `--vocab`")


def open_vocabulary(path: str) -> Folder:
    if not os.path.isfile(path):
        return locate_one(path).open()
    name = sniff.format_of(path)
    name = names.VOCAB_JSON if name == names.ADDED else name
    if not names.is_vocabulary(name):
        return locate_one(path).open()
    return Folder(path, {name: File.at(path, name)})


def borrowed(source: Folder, folder: Folder) -> BorrowedIds:
    """The vocabulary and added tokens of `source`, numbered as its own class does, or else as `folder`'s."""
    reading = read_best(source)
    if not reading.knows_vocabulary:
        raise UnknownIds("`--vocab` names this, but it holds no vocabulary", source.place)
    has_class = reading.verified and bool(classes.declared_name(source) or names.MODEL_CONFIG in source)
    added = sorted(reading.table.items()) if has_class or names.TOKENIZER in source else []
    vocabulary = reading.vocabulary if has_class else _numbered(reading.vocabulary, folder)
    return BorrowedIds(vocabulary, [(i, token) for i, token in added if token.content in reading.ids])


def _numbered(vocabulary: Vocabulary, folder: Folder) -> Vocabulary:
    declared = classes.declared_name(folder)
    if not isinstance(vocabulary, PieceVocabulary) or not declared:
        return vocabulary
    cls = classes.named(declared.removesuffix("Fast") + "Fast", REFERENCES[4]) or classes.named(declared, REFERENCES[4])
    if cls is None or cls.name not in VERIFIED or classes.has_own_code(folder):
        cause = f"tokmig does not know how {declared} numbers the pieces of a SentencePiece model"
        raise UnknownIds(cause, folder.place, f"Give a {names.TOKENIZER} as `--vocab`")
    return pieces_for(vocabulary.file, Call(folder.config, cls, REFERENCES[4]))
