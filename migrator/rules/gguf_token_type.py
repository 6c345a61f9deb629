"""llama.cpp matches a token whole only if its type says so. Converters take types and texts from tokenizer.model."""

import re
from collections.abc import Iterator

from migrator.formats import names, sentencepiece_model
from migrator.formats.gguf.keys import type_name
from migrator.formats.sentencepiece_model import CONTROL, UNKNOWN, SentencePieceModel
from migrator.formats.spelling import decoder_of, text_of
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.gguf_checked import MEND, gguf_of
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted, some, some_tokens

# Not plain tags such as <b> or [1], which a vocabulary may well have learnt as text.
_MARKER = re.compile(r"<[|｜][^\s<>\0]{1,60}>|<[^\s<>\0]{1,60}[|｜]>|<\w+_\w+>|\[/?[A-Z_]{4,40}\]")


def _in_gguf(checked: CheckedFolder) -> Iterator[Problem]:
    file, reading = gguf_of(checked)
    vocabulary, chat = reading.vocabulary, chat_of(checked)
    printed = "\0".join(chat.text_between_markers(template) for template in chat.templates)
    with_role = {reading.roles[role]: role for role in ("bos", "eos", "eot", "eom") if role in reading.roles}
    for text in dict.fromkeys([*with_role, *_MARKER.findall(printed)]):
        token_id = vocabulary.ids.get(text)
        if token_id is None or token_id in reading.table:
            continue
        what = f"the {with_role[text]} token" if text in with_role else "the chat template's"
        evidence = f"{what} {quoted(text)} ({token_id}) is of type {type_name(vocabulary.types[token_id])}, not control"
        harm = "llama.cpp takes it for ordinary text in a prompt"
        yield Problem(file.name, evidence, harm, MEND, "error" if text in printed else None, fixable=False)


def _disagreeing(checked: CheckedFolder) -> tuple[dict[str, str], dict[str, list[str]]]:
    """Pieces that should have another text, and pieces that should be control, with the converters that miss it."""
    file = checked.folder.files.get(names.SENTENCEPIECE)
    if file is None or file.is_pointer or sentencepiece_model.is_tiktoken(file):
        return {}, {}
    model = file.parsed(SentencePieceModel)
    decoder = checked.folder[names.CONFIG].parsed(decoder_of) if checked.has_decoder else {}
    tables = checked.reading.table, decoder
    stated = {i: token for table in tables for i, token in table.items() if token.special and i < len(model)}
    texts = {model.pieces[i]: token.content for i, token in stated.items() if model.pieces[i] != token.content}
    if not set(texts.values()).isdisjoint(model.pieces):
        return {}, {}  # the class numbers the pieces in its own way
    listed = checked.folder.json(names.MAP).get(names.LIST)
    in_map = set(map(text_of, listed)) if isinstance(listed, list) else set()
    ordinary = {}
    for i in stated:
        # Each converter makes a piece control if one other file says that it is special.
        sees = {"llama.cpp's converter": i in decoder and decoder[i].special, "Ollama": stated[i].content in in_map}
        if model.types[i] not in (CONTROL, UNKNOWN) and not all(sees.values()):
            ordinary[model.pieces[i]] = [converter for converter in sees if not sees[converter]]
    return texts, ordinary


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if checked.kind is Kind.GGUF:
        yield from _in_gguf(checked)
        return
    texts, ordinary = _disagreeing(checked)
    if texts:
        piece, text = next(iter(texts.items()))
        evidence = f"the piece {quoted(piece)} is called {quoted(text)} in the JSON files"
        yield Problem(names.SENTENCEPIECE, evidence, "A GGUF made by Ollama keeps the old name", "Rename the piece")
    if pieces := [piece for piece in ordinary if piece not in texts]:
        converters = dict.fromkeys(converter for piece in pieces for converter in ordinary[piece])
        evidence = f"the special {some_tokens(pieces)} must be of type control here, and is not"
        harm = f"A GGUF made by {some(converters)} treats it as text"
        advice = "Mend the GGUF with `tokmig generate --onto`, or change the type if nothing uses SentencePiece alone"
        yield Problem(names.SENTENCEPIECE, evidence, harm, advice)


def fix(checked: CheckedFolder) -> Fix:
    texts, ordinary = _disagreeing(checked)
    model = checked.folder[names.SENTENCEPIECE].parsed(SentencePieceModel)
    data = model.rewritten(texts, dict.fromkeys(ordinary, CONTROL))
    matched = [texts.get(piece, piece) for piece in ordinary]
    note = f"SentencePiece on its own, without transformers, now splits {some_tokens(matched)} in a text into pieces"
    return Fix(checked.folder.with_changes({names.SENTENCEPIECE: data}), notes=[note] if matched else [])


RULE = Rule(
    "a special token has the wrong text or type for llama.cpp",
    "warning",
    find,
    fix,
    asks=True,
    changes=("vocabulary", "pipeline", "matching", "id", "role", "list"),
    order=64,
    concerns=set(Kind),
)
