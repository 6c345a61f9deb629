"""Holds a GGUF file's token texts, types and scores against those that it should have."""

from itertools import filterfalse

from migrator.compare.gguf_contents import Contents
from migrator.formats import byte_level
from migrator.formats.gguf import keys
from migrator.formats.sentencepiece_model import BYTE, CONTROL, NORMAL, UNUSED, USER_DEFINED
from migrator.readers.llama_cpp import defaults
from migrator.readers.llama_cpp.reader import GgufReading
from migrator.readers.llama_cpp.vocabulary import GgufVocabulary


def _byte_level(text: str) -> str:
    return byte_level.spelt(text.encode(errors="surrogateescape"))


def spelling(contents: Contents, token_id: int, gguf: GgufReading) -> str:
    """An added token is matched in a text as it is. WordPiece's others mark a word's start, not its continuation."""
    text = contents.texts[token_id]
    if gguf.model != defaults.WORD_PIECE or token_id in contents.added:
        return text
    if isinstance(contents.vocabulary, GgufVocabulary):
        return text
    return text.removeprefix("##") if text.startswith("##") else f"▁{text}"


def _is_other_spelling(contents: Contents, token_id: int, gguf: GgufReading) -> bool:
    text, stated = contents.texts[token_id], gguf.vocabulary.texts[token_id]
    if token_id not in contents.added:  # tiktoken's ranks are raw bytes
        return gguf.model in defaults.BPE_MODELS and contents.vocabulary is not None and stated == _byte_level(text)
    # The converter decodes an added token that is spelt as a piece of the vocabulary.
    if gguf.vocabulary.types[token_id] == USER_DEFINED and stated == text.replace("▁", " "):
        return True
    if gguf.model == defaults.WORD_PIECE:
        return gguf.vocabulary.types[token_id] != CONTROL and stated == f"▁{text}"
    return gguf.model in defaults.BPE_MODELS and _byte_level(stated) == text


def wrong_texts(contents: Contents, gguf: GgufReading) -> dict[int, tuple[str | None, str | None]]:
    """By id, the text that is wanted and the text that the file has. A filler is no text."""
    stated, fillers = gguf.vocabulary.texts, gguf.vocabulary.fillers
    wrong: dict[int, tuple[str | None, str | None]] = {}
    spells_alike = gguf.model != defaults.WORD_PIECE
    for token_id, text in contents.texts.items():
        if token_id >= len(stated):
            wrong[token_id] = text, None
        elif spells_alike and stated[token_id] == text:
            continue
        elif stated[token_id] != spelling(contents, token_id, gguf) and not _is_other_spelling(
            contents, token_id, gguf
        ):
            wrong[token_id] = text, None if token_id in fillers else stated[token_id]
    if contents.vocabulary is not None:
        for token_id in filterfalse(contents.texts.__contains__, range(len(stated))):
            if gguf.vocabulary.types[token_id] != UNUSED and token_id not in fillers:
                wrong[token_id] = None, stated[token_id]
    return dict(sorted(wrong.items()))


def wrong_types(contents: Contents, gguf: GgufReading) -> dict[int, tuple[int, int]]:
    """By id, the type that is wanted and the type that the file has."""
    vocabulary, wrong = gguf.vocabulary, {}
    for token_id in sorted({*contents.types, *vocabulary.not_normal}):
        if token_id in contents.texts and token_id < len(vocabulary.types):
            right, stated = contents.types.get(token_id, (NORMAL,)), vocabulary.types[token_id]
            # Only llama.cpp's SentencePiece tokenizer is sure to need the byte type.
            is_idle = right == (BYTE,) and stated == NORMAL and gguf.model in defaults.BPE_MODELS
            if stated not in right and not is_idle:
                wrong[token_id] = right[0], stated
    return wrong


def both_have_scores(contents: Contents, gguf: GgufReading) -> bool:
    return bool(contents.scores) and keys.SCORES in gguf.header.values and gguf.model not in defaults.BPE_MODELS


def wrong_scores(contents: Contents, gguf: GgufReading) -> dict[str, tuple[float, float]]:
    """Converters give added tokens a score of their own choosing."""
    if not both_have_scores(contents, gguf):
        return {}
    ours, vocabulary = contents.scores, gguf.vocabulary
    return {
        text: (ours[text], score)
        for token_id, (text, score) in enumerate(zip(vocabulary.texts, vocabulary.score_list or (), strict=False))
        if abs(ours.get(text, score) - score) > 1e-4
        and vocabulary.types[token_id] == NORMAL
        and token_id not in contents.added
    }
