"""The settings that a loaded tokenizer ends up with."""

from functools import cache

from migrator.formats import names
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.classes import TokenizerClass, named
from migrator.readers.transformers.declared import METHODS
from migrator.readers.transformers.versions import REFERENCES, Loader

# Keys that hold tokens, that no loader acts on, or that record where and how a folder was saved.
_NO_SETTING = frozenset(
    {*names.ROLE_KEYS, names.LIST, names.EXTRA, names.OWN_ROLES, names.CLASS, names.DECODER, *METHODS}
    | {"name_or_path", "is_local", "local_files_only", "backend", "from_slow", "max_len", "auto_map"}
)


def is_setting(key: str, value: object) -> bool:
    if key in _NO_SETTING or key.endswith("_file"):
        return False
    return not (key.endswith("_token") and isinstance(value, (str, Token, dict)))


@cache
def _defaults(cls: TokenizerClass, loader: Loader) -> Json:
    common = {
        "model_max_length": int(1e30),
        "truncation_side": "right",
        "split_special_tokens": False,
        "clean_up_tokenization_spaces": loader.cleans_up_spaces,
    }
    # A saved config spells out the Python class's defaults, which mean nothing more to its twins.
    in_python = named(cls.name, REFERENCES[4])
    stated = (in_python.defaults if in_python else {}) | common | cls.defaults
    return {key: value for key, value in stated.items() if is_setting(key, value)}


def with_stated_padding(values: Json, file: TokenizerJson) -> Json:
    """tokenizer.json's padding and truncation fill in what the config leaves unsaid."""
    stated = {}
    if truncation := file.document.get("truncation"):
        stated["truncation_side"] = str(truncation.get("direction", "right")).lower()
    if padding := file.document.get("padding"):
        stated |= {"padding_side": str(padding.get("direction")).lower(), "pad_token": str(padding.get("pad_token"))}
    return stated | values


def settings_of(values: Json, cls: TokenizerClass, loader: Loader) -> Json:
    stated = {
        key: value
        for key, value in values.items()
        if key not in _NO_SETTING and value not in (None, {}) and is_setting(key, value)
    }
    if "model_max_length" not in values and values.get("max_len") is not None:
        stated["model_max_length"] = values["max_len"]
    for key in ("padding_side", "truncation_side"):
        if values.get(key, "left") not in ("left", "right"):
            raise LoadFailure(Cause.BAD_SETTING, f"`{key}` must be left or right", key=key)
    if isinstance(templates := stated.get("chat_template"), list):
        try:
            stated["chat_template"] = {template["name"]: template["template"] for template in templates}
        except (KeyError, TypeError):
            text = "each item of `chat_template` needs a `name` and a `template`"
            raise LoadFailure(Cause.BAD_SETTING, text, key="chat_template") from None
    return _defaults(cls, loader) | stated
