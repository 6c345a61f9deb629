"""What transformers 5 takes from a SentencePiece model besides its pieces, when it builds a Rust tokenizer from one."""

from msgspec.structs import replace

from migrator.formats import names
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import CONTROL, SentencePieceModel
from migrator.formats.spelling import settled
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.families.family import Call
from migrator.readers.transformers.pieces import PieceVocabulary


def has_no_constructor(call: Call) -> bool:
    """Whether the loader's own converter builds the tokenizer, as the class has no code for it."""
    return call.loader.follows_piece_model and not call.cls.rebuilds


def with_model_tokens(call: Call, model: SentencePieceModel) -> Json:
    """The arguments, with the roles and the list that the model supplies."""
    cls, loader, values = call.cls, call.loader, call.values
    if not loader.follows_piece_model and cls.rebuilds and not (cls.model or model.is_bpe):
        raise LoadFailure(Cause.FILES_MISSING, f"{cls.name} needs {names.TOKENIZER}")
    is_bpe = cls.model == "BPE" if cls.model else model.is_bpe
    lists_all = not loader.follows_piece_model or (is_bpe and cls.rebuilds)
    listed = [Token(piece, special=kind == CONTROL) for piece, kind in model.symbols if kind == CONTROL or lists_all]
    if has_no_constructor(call):
        values = {f"{role}_token": piece for role, piece in model.roles.items()} | values
    elif not (cls.rebuilds or cls.model):  # nor does it inherit a constructor
        values = {"bos_token": "<s>", "eos_token": "</s>"} | values
    return values | {names.LIST: listed}


def as_converter_takes(table: dict[int, Token], model: SentencePieceModel) -> dict[int, Token]:
    """Where the model puts a space before every text, no stated token is matched after that."""
    if not model.options["add_dummy_prefix"]:
        return table
    return {i: replace(settled(token), normalized=False) if token.normalized else token for i, token in table.items()}


def with_stated_names(vocabulary: PieceVocabulary, table: dict[int, Token]) -> PieceVocabulary:
    """In a BPE model, a stated token takes the place of the piece with its id, unless it is a piece that stays."""
    if not (table and vocabulary.model.is_bpe):
        return vocabulary
    pieces = vocabulary.model.pieces
    respelt = []
    for token_id, token in table.items():
        if token_id < len(pieces) and pieces[token_id] != token.content:
            own_id = vocabulary.id_of(token.content)
            if own_id is None or own_id in table:
                respelt.append((pieces[token_id], token.content))
    return vocabulary.with_names(tuple(respelt)) if respelt else vocabulary
