"""What config.json, and the files beside it, say of the model that a tokenizer feeds."""

import re
from typing import NamedTuple

from migrator import limits
from migrator.errors import FileError
from migrator.formats import model_configs, names
from migrator.formats.folder import File, Folder
from migrator.formats.jsontext import Json

SENTENCE_CONFIG = "sentence_bert_config.json"
_DECODER_ONLY = re.compile("ForCausalLM|LMHeadModel")
_POSITION_KEYS = ("max_position_embeddings", "max_encoder_position_embeddings", "n_positions", "max_seq_len")
# These number their positions from the pad id plus one, so that many rows are of no use.
_OFFSET_BY_PAD = """altclip_text_model bridgetower_text_model camembert clap_text_model data2vec-text esm ibert
    layoutlmv3 lilt longformer luke markuplm mpnet roberta roberta-prelayernorm xlm-roberta xlm-roberta-xl xmod"""
# Their configs state a number of positions, but it limits nothing.
_UNLIMITED = ("t5", "mt5", "umt5", "longt5", "xlnet", "funnel")
# With these, `max_position_embeddings` is the length after scaling. With others it may be that before.
_ROPE_STATED_IN_FULL = ("default", "llama3", "longrope", "su", "mrope")


class LengthLimit(NamedTuple):
    """The longest input, and the words for where it is stated."""

    tokens: int
    source: str
    # Positions are rows of a table, so a longer input raises.
    is_hard: bool = False
    # Scaled positions, or the model's own code, may make the real limit another.
    is_certain: bool = True


def architectures(folder: Folder) -> str:
    return str(folder.json(names.MODEL_CONFIG).get("architectures") or "")


def is_decoder_only(folder: Folder) -> bool:
    settings = model_configs.text_settings(folder)
    return bool(_DECODER_ONLY.search(architectures(folder))) and not settings.get("is_encoder_decoder")


def has_own_model_code(folder: Folder) -> bool:
    return bool(folder.json(names.MODEL_CONFIG).get("auto_map"))


def has_position_table(folder: Folder) -> bool:
    """Whether this is a BERT or one of its kin, whose positions are learnt rows that count from the left edge."""
    settings = model_configs.text_settings(folder)
    is_bert_like = bool(settings.get("type_vocab_size")) or settings.get("model_type") in ("distilbert", "mpnet")
    is_absolute = settings.get("position_embedding_type", "absolute") == "absolute" and not _rope(settings)
    return is_bert_like and is_absolute and settings.get("position_biased_input", True)


def _rope(settings: Json) -> bool:
    return any(key.startswith(("rope_", "rotary")) and value for key, value in settings.items())


def position_limit(folder: Folder) -> LengthLimit | None:
    config, settings = folder.json(names.MODEL_CONFIG), model_configs.text_settings(folder)
    section = model_configs.text_section(config)
    model_type = (config[section] if section else config).get("model_type")
    key = next((key for key in _POSITION_KEYS if type(settings.get(key)) is int and settings[key] > 0), None)
    # In a model of an encoder and a decoder, the section is the decoder's, and says nothing of the input.
    if key is None or model_type in _UNLIMITED or isinstance(config.get("encoder"), dict):
        return None
    tokens, source = settings[key], f"`{key}` in {names.MODEL_CONFIG}"
    if model_type in _OFFSET_BY_PAD.split() and settings.get("position_embedding_type") != "rotary":
        offset = next(iter(model_configs.as_ids(settings.get("pad_token_id"))), 1) + 1
        return LengthLimit(tokens - offset, f"{source}, less the {offset} positions that it skips", is_hard=True)
    scaling = settings.get("rope_scaling") or settings.get("rope_parameters")
    if isinstance(scaling, dict) and scaling.get("factor", 1) != 1:
        is_in_full = scaling.get("rope_type", scaling.get("type")) in _ROPE_STATED_IN_FULL
        return LengthLimit(tokens, source, is_certain=is_in_full)
    if has_own_model_code(folder):
        return LengthLimit(tokens, source, is_certain=_rope(settings))
    is_gpt = model_type in ("gpt2", "gpt_neo", "gpt_bigcode", "opt", "bart", "mbart", "marian", "pegasus")
    return LengthLimit(tokens, source, is_hard=is_gpt or has_position_table(folder))


def _sentence_length(folder: Folder) -> int | None:
    """A file that is broken raises, since the model's own limit in its place could be far too high."""
    if (file := folder.others.get(SENTENCE_CONFIG)) is None:
        return None
    try:
        with file.open() as stream:
            data = stream.read(limits.MEGABYTE)
    except OSError:
        return None
    stated = File(SENTENCE_CONFIG, file.place, data).json.get("max_seq_length")
    lengths = model_configs.as_ids(stated)
    if stated is not None and not lengths:
        raise FileError("`max_seq_length` must be a whole number", file.place, "Write it without quotes")
    return lengths[0] if lengths and lengths[0] > 0 else None


def length_limit(folder: Folder) -> LengthLimit | None:
    """The length at which inputs should be cut: sentence-transformers' own, or else the model's."""
    positions = position_limit(folder)
    tokens = _sentence_length(folder)
    if tokens and (positions is None or tokens <= positions.tokens):
        source = f"`max_seq_length` in {SENTENCE_CONFIG}"
        return LengthLimit(tokens, source, is_hard=positions is not None and positions.is_hard)
    return positions
