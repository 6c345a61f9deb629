"""A SentencePiece model or tiktoken ranks as the `tokenizer.json` that splits text as their own library does."""

from collections.abc import Mapping

from migrator.errors import FileError
from migrator.formats import spelling
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.formats.ranks import tiktoken_ranks
from migrator.formats.sentencepiece_model import CONTROL, NORMAL, UNKNOWN, USER_DEFINED, SentencePieceModel
from migrator.formats.vocabulary import by_position, splits
from migrator.model import Token

_SPACE = "▁"
_WORD_MODEL = 3


def from_piece_model(file: File) -> Json:
    model = file.parsed(SentencePieceModel)
    options = model.options
    if options["model_type"] == _WORD_MODEL or options["treat_whitespace_as_suffix"] or UNKNOWN not in model.types:
        cause = "tokenizer.json cannot express a SentencePiece model of whole words, or with the space as a suffix"
        raise FileError(cause, file.place, "Train a `bpe` or `unigram` model")
    normalizers: list[Json] = []
    if model.character_map:
        normalizers.append({"type": "Precompiled", "precompiled_charsmap": model.character_map})
    if options["remove_extra_whitespaces"]:
        normalizers += [_replace({"Regex": " {2,}"}, " "), _replace({"Regex": r" (?![\s\S])"}, "")]
    # A user-defined piece is matched before the split, and so must find its spaces spelt already.
    if any(kind == USER_DEFINED and _SPACE in piece for piece, kind in model.symbols):
        normalizers.append(_replace({"String": " "}, _SPACE))
    spaces = {
        "type": "Metaspace",
        "replacement": _SPACE,
        "prepend_scheme": "first" if options["add_dummy_prefix"] else "never",
        "split": not any(_SPACE in piece[1:] for piece in model.pieces),
    }
    decoders: list[Json] = [_replace({"String": _SPACE}, " "), {"type": "ByteFallback"}, {"type": "Fuse"}]
    if options["add_dummy_prefix"]:
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    added = {
        piece_id: Token(model.pieces[piece_id], special=kind != USER_DEFINED, normalized=kind == USER_DEFINED)
        for piece_id, kind in enumerate(model.types)
        if kind in (UNKNOWN, CONTROL, USER_DEFINED)
    }
    normalizer = {"type": "Sequence", "normalizers": normalizers} if normalizers else None
    return _document(added, normalizer, spaces, {"type": "Sequence", "decoders": decoders}, _piece_table(model))


def _piece_table(model: SentencePieceModel) -> Json:
    unknown, falls_back = model.types.index(UNKNOWN), model.options["byte_fallback"]
    scored = list(zip(model.pieces, model.scores, strict=True))
    if not model.is_bpe:
        return {"type": "Unigram", "unk_id": unknown, "byte_fallback": falls_back, "vocab": scored}
    ordinary = [entry for entry, kind in zip(scored, model.types, strict=True) if kind == NORMAL]
    best_first = [piece for piece, _ in sorted(ordinary, key=lambda entry: -entry[1])]
    options = {"type": "BPE", "unk_token": model.pieces[unknown], "fuse_unk": True, "byte_fallback": falls_back}
    return options | {"vocab": by_position(model.pieces), "merges": _merges(by_position(best_first))}


def _merges(ranks: Mapping[str, int]) -> list[str]:
    """SentencePiece joins whichever neighbours make the best piece, so each way to cut a piece is a merge."""
    return [" ".join(merge) for piece in ranks for merge in splits(piece, ranks)]


def from_ranks(file: File, split_pattern: str | None) -> Json:
    vocabulary = file.parsed(tiktoken_ranks)
    ranks = vocabulary.ids
    texts = {rank: text for text, rank in ranks.items()}
    if len(texts) < len(ranks) or not texts or min(texts) < 0 or max(texts) >= 2 * len(texts):
        raise FileError("the ranks repeat, or most of them are missing", file.place, "Export the file again")
    # A gap is where tiktoken keeps a special token. Left empty, it would give added tokens ids that are taken.
    vocab = {texts.get(rank, f"<|reserved_{rank}|>"): rank for rank in range(max(texts) + 1)}
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False}
    split = {
        "type": "Split",
        "pattern": {"Regex": split_pattern or vocabulary.pattern},
        "behavior": "Isolated",
        "invert": False,
    }
    model = {"type": "BPE", "ignore_merges": True, "vocab": vocab, "merges": list(map(" ".join, vocabulary.merges))}
    return _document({}, None, {"type": "Sequence", "pretokenizers": [split, as_bytes]}, as_bytes, model)


def _replace(pattern: Json, content: str) -> Json:
    return {"type": "Replace", "pattern": pattern, "content": content}


def _document(added: dict[int, Token], normalizer: Json | None, splitter: Json, decoder: Json, model: Json) -> Json:
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [{"id": token_id} | spelling.as_entry(token) for token_id, token in added.items()],
        "normalizer": normalizer,
        "pre_tokenizer": splitter,
        "post_processor": None,
        "decoder": decoder,
        "model": model,
    }
