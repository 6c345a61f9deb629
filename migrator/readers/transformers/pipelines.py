"""What happens to ordinary text, stage by stage, in a form that ignores spelling."""

import json
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

from migrator.formats.jsontext import Json
from migrator.formats.spelling import text_of
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import classes
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.sources import PieceVocabulary
from migrator.readers.transformers.versions import (
    NEWEST,
    Loader,
)

_CHARACTER_MAP = "_spm_precompiled_charsmap"
_STEP_LISTS = ("normalizers", "pretokenizers", "decoders")
# Values that mean the same as leaving the key out, and keys that change offsets but no id.
_UNSAID = {"use_regex": True, "split": True, "invert": False}
_IDLE = ("type", "trim_offsets", "str_rep")
_MODEL_KEYS = ("byte_fallback", "ignore_merges", "continuing_subword_prefix", "end_of_word_suffix", "dropout")
BERT_SWITCHES = {"do_lower_case": "lowercase", "strip_accents": "", "tokenize_chinese_chars": "handle_chinese_chars"}


class Pipeline(NamedTuple):
    normalizer: str
    pre_tokenizer: str
    decoder: str
    model: str

    def encodes_like(self, other: "Pipeline") -> bool:
        return self._replace(decoder="") == other._replace(decoder="")


def _steps(stage: Any) -> list[Json]:
    if not isinstance(stage, dict):
        return []
    for key in _STEP_LISTS:
        if isinstance(stage.get(key), list):
            return [step for inner in stage[key] for step in _steps(inner)]
    return [stage]


def _describe_step(step: Json, decodes: bool, character_map: str) -> str:
    kind, options = step.get("type"), {key: value for key, value in step.items() if key not in _IDLE}
    if kind == "Precompiled":
        return f"Precompiled({character_map})"
    if kind == "ByteLevel" and decodes:
        options = {}
    elif kind == "Metaspace":
        prepends = options.pop("add_prefix_space", True)
        options["prepend_scheme"] = options.get("prepend_scheme", "always") if prepends else "never"
        options["split"] = decodes or options.get("split", True)
    elif kind == "BertNormalizer" and options.get("strip_accents") is None:
        options["strip_accents"] = options.get("lowercase")
    said = sorted(key for key in options if options[key] != _UNSAID.get(key))
    return f"{kind}({', '.join(f'{key}={json.dumps(options[key], ensure_ascii=False, default=repr)}' for key in said)})"


def _describe(normalizer: Any, pre_tokenizer: Any, decoder: Any, model: Json, character_map: str) -> Pipeline:
    def stage(value: Any, decodes: bool = False) -> str:
        return " + ".join(_describe_step(step, decodes, character_map) for step in _steps(value)) or "none"

    keys = (*_MODEL_KEYS, "unk_token") if model["type"] == "WordPiece" else _MODEL_KEYS
    options = {key: model[key] for key in keys if model.get(key)}
    described = _describe_step({"type": model["type"], **options}, False, "")
    return Pipeline(stage(normalizer), stage(pre_tokenizer), stage(decoder, decodes=True), described)


def _digest(character_map: str) -> str:
    return f"{zlib.crc32(character_map.encode()):08x}" if character_map else ""


def _character_map(file: TokenizerJson | None) -> str:
    if file is None:
        return ""
    maps = (step.get("precompiled_charsmap") for step in _steps(file.document.get("normalizer")))
    return file.remember("character map", lambda: _digest(str(next(filter(None, maps), ""))))


def stated_pipeline(file: TokenizerJson, normalizer: Json | None = None, prefix: bool | None = None) -> Pipeline:
    """tokenizer.json's pipeline, with the options that a loader overrides in it."""

    def describe() -> Pipeline:
        stages = dict(file.document)
        if normalizer and stages.get("normalizer"):
            stages["normalizer"] = stages["normalizer"] | normalizer
        if prefix is not None and (stages.get("pre_tokenizer") or {}).get("type") == "ByteLevel":
            stages["pre_tokenizer"] = stages["pre_tokenizer"] | {"add_prefix_space": prefix}
        kind = "Unigram" if file.vocabulary.is_scored else "BPE" if "merges" in stages["model"] else "WordPiece"
        get, model = stages.get, {"type": kind} | stages["model"]
        return _describe(get("normalizer"), get("pre_tokenizer"), get("decoder"), model, _character_map(file))

    return file.remember(repr((normalizer, prefix)), describe)


@lru_cache(256)
def _built(stages: tuple[int, ...], loader: Loader, character_map: str, unknown: str | None) -> Pipeline:
    normalizer, pre_tokenizer, decoder, model = (classes.measured("stages", str(stage), loader) for stage in stages)
    return _describe(normalizer, pre_tokenizer, decoder, model | {"unk_token": unknown}, character_map)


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
        return _rebuilt(_digest(pieces.character_map) if pieces else _character_map(file), values, cls, loader)
    if file is None:
        family = classes.named(cls.name, NEWEST)
        plain_files = {"vocab.json", "vocab.txt"} & set(cls.files.values())
        stated = {key: value for key, value in values.items() if value is not None}
        return _rebuilt("", stated, family, NEWEST) if family and family.rebuilds and plain_files else None
    if loader.generation == 5:
        return stated_pipeline(file)
    normalizer = None
    if "tokenize_chinese_chars" in cls.defaults or cls.name == "MPNetTokenizer":
        normalizer = {option or key: values.get(key, cls.defaults.get(key)) for key, option in BERT_SWITCHES.items()}
    sets_prefix = loader.imposes_prefix_space or "add_prefix_space" in cls.defaults
    prefix = values.get(
        "add_prefix_space", None if cls.prefix_needs_model else cls.defaults.get("add_prefix_space", False)
    )
    return stated_pipeline(file, normalizer, prefix if sets_prefix else None)
