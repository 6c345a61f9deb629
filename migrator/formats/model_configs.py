"""The token ids in `config.json` and `generation_config.json`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json

# What transformers takes from config.json only while there is no generation_config.json.
_GENERATION_KEYS = """bos_token_id eos_token_id pad_token_id decoder_start_token_id forced_bos_token_id
    forced_eos_token_id max_length min_length do_sample early_stopping num_beams temperature top_k top_p typical_p
    repetition_penalty length_penalty no_repeat_ngram_size encoder_no_repeat_ngram_size bad_words_ids
    num_return_sequences suppress_tokens begin_suppress_tokens forced_decoder_ids"""
_GENERATING = re.compile("CausalLM|LMHead|Generation|Seq2Seq|EncoderDecoder|MTModel")


def as_ids(value: Any) -> list[int]:
    items = value if isinstance(value, list) else [value]
    return [int(item) for item in items if type(item) is int or (type(item) is float and item.is_integer())]


class NamedId(NamedTuple):
    """A token id that a config gives a meaning. `section` is the keys above `key`, each with a dot after it."""

    token_id: int
    key: str
    section: str


def named_ids(config: Json, section: str = "") -> Iterator[NamedId]:
    """At any depth, such as `image_token_index` and each of `eos_token_id`."""
    for key, value in config.items():
        if isinstance(value, dict):
            yield from named_ids(value, f"{section}{key}.")
        elif key.endswith(("_token_id", "_token_ids", "_token_index")):
            yield from (NamedId(token_id, key, section) for token_id in as_ids(value))


def ids_in_use(folder: Folder, except_for: str = "") -> set[int]:
    """The ids that either config names, stop ids among them, under any key but `except_for`."""
    configs = map(folder.json, (names.MODEL_CONFIG, names.GENERATION_CONFIG))
    return {named.token_id for config in configs for named in named_ids(config) if named.key != except_for}


def text_section(config: Json) -> str | None:
    """The key under which a model of several parts keeps its language model's settings."""
    nested = (
        key for key in ("text_config", "llm_config", "language_config", "decoder") if isinstance(config.get(key), dict)
    )
    return next((key for key in nested if "vocab_size" in config[key]), None)


def text_settings(folder: Folder) -> Json:
    config = folder.json(names.MODEL_CONFIG)
    section = text_section(config)
    return (config[section] if section else {}) | {key: value for key, value in config.items() if value is not None}


def embedding_rows(folder: Folder) -> int | None:
    config = folder.json(names.MODEL_CONFIG)
    section = text_section(config)
    rows = (config[section] if section else config).get("vocab_size")
    return rows if type(rows) is int and rows > 0 else None


def architectures(folder: Folder) -> list[str]:
    stated = folder.json(names.MODEL_CONFIG).get("architectures")
    return [str(name) for name in stated] if isinstance(stated, list) else []


def generates(folder: Folder) -> bool | None:
    """Whether the model generates text. None where nothing says what the model is."""
    classes = architectures(folder)
    # A model with its own code may have any name, but `auto_map` says which Auto class loads it.
    auto_map = folder.json(names.MODEL_CONFIG).get("auto_map")
    if names.GENERATION_CONFIG in folder or _GENERATING.search(f"{classes} {auto_map}"):
        return True
    return False if classes else None


def generation_settings(folder: Folder) -> Json:
    """What `generate` goes by: generation_config.json if there is one, else config.json."""
    if names.GENERATION_CONFIG in folder:
        return folder.json(names.GENERATION_CONFIG)
    settings = text_settings(folder)
    return {key: settings[key] for key in _GENERATION_KEYS.split() if settings.get(key) is not None}


def stop_ids(folder: Folder) -> list[int]:
    return as_ids(generation_settings(folder).get("eos_token_id"))


def with_generation(folder: Folder, ids: Json) -> Folder:
    """The folder with these keys in its generation_config.json, which is made if need be."""
    settings = generation_settings(folder)
    if all(settings.get(key) == value for key, value in ids.items()) and names.GENERATION_CONFIG in folder:
        return folder
    # With this mark, transformers 4 may make the file anew from config.json.
    kept = {key: value for key, value in settings.items() if key != "_from_model_config"}
    return folder.with_json(names.GENERATION_CONFIG, kept | ids)


def stop_value(ids: list[int]) -> int | list[int]:
    unique = list(dict.fromkeys(ids))
    return unique[0] if len(unique) == 1 else unique


def with_model_ids(folder: Folder, ids: Json) -> Folder:
    """The folder with these keys in config.json, wherever it holds them now."""
    config = dict(folder.json(names.MODEL_CONFIG))
    section = text_section(config)
    for key, value in ids.items():
        if section and (key in config[section] or key not in config):
            config[section] = config[section] | {key: value}
        if not section or config.get(key) is not None:
            config[key] = value
    return folder.with_json(names.MODEL_CONFIG, config) if ids else folder


def with_ids_in(name: str, folder: Folder, ids: Json) -> Folder:
    """The folder with these keys in the one of the two files that is named."""
    return with_model_ids(folder, ids) if name == names.MODEL_CONFIG else with_generation(folder, ids)
