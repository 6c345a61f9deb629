"""llama.cpp's converter and Ollama take a token's text and type from tokenizer.model wherever there is one."""

from collections.abc import Iterator

from migrator.formats import names, sentencepiece_model
from migrator.formats.folder import Folder
from migrator.formats.sentencepiece_model import CONTROL, UNKNOWN, SentencePieceModel
from migrator.formats.spelling import decoder_of
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted, some_tokens


def _disagreeing(checked: CheckedFolder) -> tuple[dict[str, str], list[str]]:
    """Pieces that should have another text, and pieces that should be control."""
    file = checked.folder.files.get(names.SENTENCEPIECE)
    if file is None or file.is_pointer or sentencepiece_model.is_tiktoken(file):
        return {}, []
    model, reading = file.parsed(SentencePieceModel), checked.reading
    stated = {i: token for i, token in reading.table.items() if token.special and i < len(model)}
    if checked.has_decoder:
        stated |= {
            i: t for i, t in checked.folder[names.CONFIG].parsed(decoder_of).items() if t.special and i < len(model)
        }
    texts = {model.pieces[i]: token.content for i, token in stated.items() if model.pieces[i] != token.content}
    if not set(texts.values()).isdisjoint(model.pieces):
        return {}, []  # the class numbers the pieces in its own way
    return texts, [model.pieces[i] for i in stated if model.types[i] not in (CONTROL, UNKNOWN)]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    texts, ordinary = _disagreeing(checked)
    if texts:
        piece, text = next(iter(texts.items()))
        evidence = f"the piece {quoted(piece)} is called {quoted(text)} in the JSON files"
        yield Problem(names.SENTENCEPIECE, evidence, "A GGUF made by Ollama keeps the old name", "Rename the piece")
    if ordinary := [piece for piece in ordinary if piece not in texts]:
        evidence = f"the special {some_tokens(ordinary)} must be of type control here, and is not"
        yield Problem(names.SENTENCEPIECE, evidence, "A GGUF made from this file treats it as text", "Change the type")


def fix(checked: CheckedFolder) -> Folder:
    texts, ordinary = _disagreeing(checked)
    model = checked.folder[names.SENTENCEPIECE].parsed(SentencePieceModel)
    return checked.folder.with_changes({names.SENTENCEPIECE: model.rewritten(texts, dict.fromkeys(ordinary, CONTROL))})


RULE = Rule(
    "the SentencePiece model disagrees on a special token's text or type",
    "warning",
    find,
    fix,
    asks=True,
    changes=("vocabulary", "pipeline", "matching", "id", "role", "list"),
    order=64,
)
