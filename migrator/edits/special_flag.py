"""Makes tokens special or ordinary in every file."""

from collections.abc import Collection

from msgspec.structs import replace

from migrator.edits import declaring
from migrator.edits.migrate.planner import plan_migration
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.sentencepiece_model import CONTROL, USER_DEFINED, SentencePieceModel
from migrator.model import Token
from migrator.readers.tokenizer import Tokenizer
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.readers.transformers.versions import SLOW
from migrator.wording import quoted


def with_decoder(folder: Folder) -> Folder:
    """Flags can be stated only in a decoder."""
    return folder if names.DECODER in folder.config else plan_migration(folder).folder


def reflagged(folder: Folder, texts: Collection[str], special: bool) -> Folder:
    """A vocabulary token becomes an added one. Special ones are listed, or Python classes would not skip them."""
    tokenizer = Tokenizer.of(with_decoder(folder))
    folder, reading = tokenizer.folder, tokenizer.reading
    table = {}
    for text in texts:
        if not special and (roles := [role for role, held in reading.roles.items() if held == text]):
            raise TokmigError(f"{quoted(text)} is the {roles[0]} token, and so must be special", folder.place)
        if (token_id := reading.id_of(text)) is None:
            raise TokmigError(f"the id of {quoted(text)} cannot be known without the vocabulary", folder.place)
        table[token_id] = replace(reading.table.get(token_id, Token(text)), special=special)
    unlisted = [text for text in texts if special and text not in reading.special]
    listed = [text for text in reading.listed if special or text not in texts] + unlisted
    folder = declaring.declared(folder, table, {}, None if tuple(listed) == reading.listed else listed)
    pieces = tokenizer.readings.loaded.get(SLOW, reading).vocabulary
    if isinstance(pieces, PieceVocabulary):
        ordinary = [text for text in texts if text not in reading.roles.values()]
        folder = with_piece_types(
            folder, pieces.file.name, dict.fromkeys(ordinary, CONTROL if special else USER_DEFINED)
        )
    return declaring.with_legacy_files(folder)


def with_piece_types(folder: Folder, name: str, types: dict[str, int]) -> Folder:
    model = folder[name].parsed(SentencePieceModel)
    if all(types.get(piece, kind) == kind for piece, kind in zip(model.pieces, model.types, strict=True)):
        return folder
    return folder.with_changes({name: model.rewritten({}, types)})
