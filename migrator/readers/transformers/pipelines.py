"""The pipeline that a Rust-backed class ends up with: tokenizer.json's, or one that it builds."""

import re

from migrator.formats import names
from migrator.formats.jsontext import Json
from migrator.formats.ranks import RankedVocabulary
from migrator.formats.sentencepiece_model import USER_DEFINED
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers.blueprints import UNKNOWN, Blueprint
from migrator.readers.transformers.families import family_of
from migrator.readers.transformers.families.family import Call
from migrator.readers.transformers.pieces import PieceVocabulary

_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": False}
_SPACE_MARK = "▁"


def character_map_of(file: TokenizerJson | None, vocabulary: Vocabulary) -> str:
    if isinstance(vocabulary, PieceVocabulary):
        return vocabulary.model.character_map
    steps = Pipeline.stated_in(file).steps("normalizer") if file else []
    return str(next(filter(None, (step.get("precompiled_charsmap") for step in steps)), ""))


def pipeline_of(
    call: Call, file: TokenizerJson | None, vocabulary: Vocabulary, own: Blueprint | None
) -> Pipeline | None:
    """`file` is given where the tokenizer is built from it. None where the pipeline is not known."""
    cls, loader = call.cls, call.loader
    if not cls.rust or (loader.generation == 5 and call.values.get("fix_mistral_regex")):
        return None
    if file and loader.generation == 4:
        stated = family_of(cls).pipeline(call, Pipeline.stated_in(file))
        return stated and _with_prefix_space(call, stated)
    if file and not cls.rebuilds:
        return Pipeline.stated_in(file)
    if loader.follows_piece_model and not cls.rebuilds and isinstance(vocabulary, PieceVocabulary):
        return _converted_by_generic_class(call, vocabulary)
    if own and own.pipeline:
        return _with_model(call, own.pipeline, file, vocabulary)
    return None if own or cls.rebuilds else _converted_by_generic_class(call, vocabulary)


def _with_prefix_space(call: Call, stated: Pipeline) -> Pipeline:
    stage = stated.pre_tokenizer or {}
    if stage.get("type") != "ByteLevel" or not (
        call.loader.imposes_prefix_space or "add_prefix_space" in call.cls.defaults
    ):
        return stated
    default = None if call.cls.prefix_needs_model else call.cls.defaults.get("add_prefix_space", False)
    wanted = call.values.get("add_prefix_space", default)
    if type(wanted) is not bool or wanted == stage.get("add_prefix_space"):
        return stated
    return stated.with_options("pre_tokenizer", add_prefix_space=wanted)


def _with_model(call: Call, pipeline: Pipeline, file: TokenizerJson | None, vocabulary: Vocabulary) -> Pipeline:
    """A blueprint's pipeline, with the kind of model and the unknown token that this vocabulary gives it."""
    model, unknown = pipeline.model, call.text("unk")
    if isinstance(vocabulary, PieceVocabulary) and call.loader.generation == 4:
        unknown = vocabulary.model.unknown_piece
        if vocabulary.model.is_bpe:
            return pipeline.replaced(model=_piece_bpe(unknown, model["byte_fallback"]))
    elif file and model["type"] == "Unigram" and not file.vocabulary.is_scored:
        text = f"{call.cls.name} builds a Unigram model, and this file holds {Pipeline.stated_in(file).model['type']}"
        raise LoadFailure(Cause.WRONG_PIPELINE, text, names.TOKENIZER)
    if model.get("unk_token") == UNKNOWN:
        return pipeline.with_options("model", unk_token=unknown)
    if model.get("unk_id") == UNKNOWN:
        return pipeline.with_options("model", unk_id=family_of(call.cls).unknown_id(call, unknown, vocabulary))
    return pipeline


def _piece_bpe(unknown: str | None, byte_fallback: bool) -> Json:
    return {"type": "BPE", "dropout": None, "unk_token": unknown, "fuse_unk": True, "byte_fallback": byte_fallback}


def _converted_by_generic_class(call: Call, vocabulary: Vocabulary) -> Pipeline | None:
    """transformers 5.0 takes only the vocabulary of such files, leaves the stages empty, and swaps the models."""
    is_hollow = call.loader.generation == 5 and not call.loader.follows_piece_model
    if isinstance(vocabulary, RankedVocabulary):
        if is_hollow:
            return Pipeline(None, None, None, _piece_bpe(None, False))
        split = {"type": "Split", "pattern": {"Regex": vocabulary.pattern}, "behavior": "Isolated", "invert": False}
        steps = {"type": "Sequence", "pretokenizers": [split, _BYTE_LEVEL]}
        return Pipeline(None, steps, _BYTE_LEVEL, {"type": "BPE", "dropout": None, "ignore_merges": True})
    if not isinstance(vocabulary, PieceVocabulary):
        return None
    pieces = vocabulary.model
    unigram = {"type": "Unigram", "unk_id": pieces.unknown_id, "byte_fallback": False}
    if is_hollow:
        return Pipeline(None, None, None, unigram if pieces.is_bpe else _piece_bpe(None, False))
    return _like_sentencepiece(vocabulary, unigram, is_legacy=bool(call.values.get("legacy", True)))


def _replace(pattern: str, content: str, kind: str = "Regex") -> Json:
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def _like_sentencepiece(vocabulary: PieceVocabulary, unigram: Json, is_legacy: bool) -> Pipeline:
    pieces, respelt = vocabulary.model, dict(vocabulary.layout.respelt)
    options = pieces.options
    normalizers: list[Json] = []
    pre_tokenizers: list[Json] = []
    decoders: list[Json] = [_replace(_SPACE_MARK, " ", "String")]
    if pieces.character_map:
        normalizers.append({"type": "Precompiled", "precompiled_charsmap": pieces.character_map})
    if options["remove_extra_whitespaces"]:
        normalizers += [_replace(r"\A +| +\z", ""), _replace(" {2,}", " ")]
    if options["escape_whitespaces"]:
        normalizers.append(_replace(" ", _SPACE_MARK, "String"))
    if options["byte_fallback"]:
        decoders.append({"type": "ByteFallback"})
    if options["add_dummy_prefix"] or options["byte_fallback"]:
        decoders.append({"type": "Fuse"})
    if options["add_dummy_prefix"]:
        normalizers += [_replace(rf"\A{_SPACE_MARK}", 2 * _SPACE_MARK)] * is_legacy
        scheme = "always" if is_legacy else "first"
        pre_tokenizers.append(
            {"type": "Metaspace", "replacement": _SPACE_MARK, "prepend_scheme": scheme, "split": False}
        )
        decoders.append({"type": "Strip", "content": " ", "start": 1, "stop": 0})
    user_defined = (respelt.get(piece, piece) for piece, kind in pieces.symbols if kind == USER_DEFINED)
    if symbols := sorted(user_defined, key=len, reverse=True):
        pattern = {"Regex": "|".join(map(re.escape, symbols))}
        pre_tokenizers.append({"type": "Split", "pattern": pattern, "behavior": "Isolated", "invert": False})
    model = _piece_bpe(pieces.unknown_piece, False) | {"ignore_merges": bool(symbols)} if pieces.is_bpe else unigram
    return Pipeline(
        {"type": "Sequence", "normalizers": normalizers},
        {"type": "Sequence", "pretokenizers": pre_tokenizers} if pre_tokenizers else None,
        {"type": "Sequence", "decoders": decoders},
        model | {"byte_fallback": options["byte_fallback"]},
    )
