"""A SentencePiece model or tiktoken ranks as the `tokenizer.json` that splits text as their own library does."""

from collections.abc import Mapping

from migrator.errors import FileError
from migrator.formats import spelling
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import CONTROL, NORMAL, UNKNOWN, USER_DEFINED, SentencePieceModel
from migrator.formats.vocabulary import by_position, tiktoken_vocabulary
from migrator.model import Token

# Ranks do not record how text is cut into words. This is Llama 3's pattern, which transformers assumes too.
USUAL_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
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
    ranks = {piece: -score for (piece, score), kind in zip(scored, model.types, strict=True) if kind == NORMAL}
    options = {"type": "BPE", "unk_token": model.pieces[unknown], "fuse_unk": True, "byte_fallback": falls_back}
    return options | {"vocab": by_position(model.pieces), "merges": merges_by_rank(ranks)}


def from_ranks(file: File, split_pattern: str) -> Json:
    letters = _byte_letters()
    ranks = {
        text.encode(errors="surrogateescape").decode("latin-1").translate(letters): rank
        for text, rank in file.parsed(tiktoken_vocabulary).ids.items()
    }
    texts = {rank: text for text, rank in ranks.items()}
    if len(texts) < len(ranks) or not texts or min(texts) < 0 or max(texts) >= 2 * len(texts):
        raise FileError("the ranks repeat, or most of them are missing", file.place, "Export the file again")
    # A gap is where tiktoken keeps a special token. Left empty, it would give added tokens ids that are taken.
    vocab = {texts.get(rank, f"<|reserved_{rank}|>"): rank for rank in range(max(texts) + 1)}
    as_bytes = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False}
    split = {"type": "Split", "pattern": {"Regex": split_pattern}, "behavior": "Isolated", "invert": False}
    model = {"type": "BPE", "ignore_merges": True, "vocab": vocab, "merges": merges_by_rank(ranks)}
    return _document({}, None, {"type": "Sequence", "pretokenizers": [split, as_bytes]}, as_bytes, model)


def merges_by_rank(ranks: Mapping[str, float]) -> list[str]:
    """Both libraries join whichever neighbours make the best-ranked token, so each way to cut a token is a merge."""
    found = [
        (rank, ranks[left], left, right)
        for text, rank in ranks.items()
        for cut in range(1, len(text))
        if (left := text[:cut]) in ranks and (right := text[cut:]) in ranks
    ]
    return [f"{left} {right}" for _, _, left, right in sorted(found)]


def _byte_letters() -> dict[int, int]:
    """A byte-level vocabulary spells the bytes that cannot be printed with the letters from U+0100 on."""
    unprintable = [*range(33), *range(127, 161), 173]
    return {byte: 256 + index for index, byte in enumerate(unprintable)}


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
