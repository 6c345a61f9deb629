"""The pipeline that a class ends up with: tokenizer.json's, that with its own switches, or one of its own."""

from functools import lru_cache

from migrator.formats.jsontext import Json
from migrator.formats.spelling import text_of
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline, flat_steps
from migrator.readers.transformers import classes
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.sources import PieceVocabulary
from migrator.readers.transformers.versions import (
    NEWEST,
    Loader,
)

_CHARACTER_MAP = "_spm_precompiled_charsmap"
BERT_SWITCHES = {"do_lower_case": "lowercase", "strip_accents": "", "tokenize_chinese_chars": "handle_chinese_chars"}


def _character_map(file: TokenizerJson | None) -> str:
    steps = Pipeline.stated_in(file).steps("normalizer") if file else []
    return str(next(filter(None, (step.get("precompiled_charsmap") for step in steps)), ""))


def _overridden(stated: Pipeline, normalizer: Json | None, prefix: bool | None) -> Pipeline:
    stages = {}
    if normalizer and stated.normalizer:
        stages["normalizer"] = stated.normalizer | normalizer
    if prefix is not None and stated.pre_tokenizer and stated.pre_tokenizer.get("type") == "ByteLevel":
        stages["pre_tokenizer"] = stated.pre_tokenizer | {"add_prefix_space": prefix}
    return stated.replaced(**stages) if stages else stated


@lru_cache(256)
def _built(stages: tuple[int, ...], loader: Loader, character_map: str, unknown: str | None) -> Pipeline:
    normalizer, pre_tokenizer, decoder, model = (classes.measured("stages", str(stage), loader) for stage in stages)
    if character_map:
        filled = {"precompiled_charsmap": character_map}
        steps = [step | filled if step["type"] == "Precompiled" else step for step in flat_steps(normalizer)]
        normalizer = {"type": "Sequence", "normalizers": steps}
    return Pipeline(normalizer, pre_tokenizer, decoder, model | {"unk_token": unknown})


def _rebuilt(character_map: str, values: Json, cls: TokenizerClass, loader: Loader) -> Pipeline | None:
    table = classes.measured("pipelines", cls.name, loader)
    if not table or not table["built"]:
        return None
    chosen = {key: values.get(key, cls.defaults.get(key)) for key in table["switches"]}
    if _CHARACTER_MAP in chosen:
        chosen[_CHARACTER_MAP] = bool(character_map)
    stages = table["built"].get("".join("-" if value is None else str(int(bool(value))) for value in chosen.values()))
    if stages is None:
        key = next((key for key, value in chosen.items() if value is None and key in values), None)
        if key is None:
            return None
        raise LoadFailure(Cause.NULL_SETTING, f"`{key}` is null", key=key)
    return _built(tuple(stages), loader, character_map, text_of(values.get("unk_token")))


def pipeline_of(
    file: TokenizerJson | None, vocabulary: Vocabulary, values: Json, cls: TokenizerClass, loader: Loader
) -> Pipeline | None:
    """`file` is given where the tokenizer is built from it. None where a SentencePiece model or Python decides."""
    if loader.generation == 5 and cls.rebuilds:
        pieces = isinstance(vocabulary, PieceVocabulary) and vocabulary.model
        return _rebuilt(pieces.character_map if pieces else _character_map(file), values, cls, loader)
    if file is None:
        family = classes.named(cls.name, NEWEST)
        plain_files = {"vocab.json", "vocab.txt"} & set(cls.files.values())
        stated = {key: value for key, value in values.items() if value is not None}
        return _rebuilt("", stated, family, NEWEST) if family and family.rebuilds and plain_files else None
    if loader.generation == 5:
        return Pipeline.stated_in(file)
    normalizer = None
    if "tokenize_chinese_chars" in cls.defaults or cls.name == "MPNetTokenizer":
        normalizer = {option or key: values.get(key, cls.defaults.get(key)) for key, option in BERT_SWITCHES.items()}
    sets_prefix = loader.imposes_prefix_space or "add_prefix_space" in cls.defaults
    prefix = values.get(
        "add_prefix_space", None if cls.prefix_needs_model else cls.defaults.get("add_prefix_space", False)
    )
    return _overridden(Pipeline.stated_in(file), normalizer, prefix if sets_prefix else None)
