"""Tokenizer classes, and which one a loader picks for a folder.

The tables under `measured/` come from the real releases; `tests/oracle/class_tables.py` makes and checks them.
"""

import os
from functools import cache, lru_cache
from typing import Any, NamedTuple

import msgspec

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.versions import LOADERS, Loader
from migrator.wording import quoted

GENERIC = "PreTrainedTokenizerFast"
GENERIC_5 = "TokenizersBackend"


class TokenizerClass(msgspec.Struct, frozen=True, eq=False):
    # The name that a config gives it, and that of the class whose constructor it uses, without `Fast`.
    key: str
    name: str
    rust: bool = False
    files: dict[str, str] = {}
    defaults: dict[str, Any] = {}
    # The flags that the constructor puts on a role given as a string.
    wraps: dict[str, dict[str, bool]] = {}
    languages: str = ""
    # Whisper: each name or code of a language, with its code.
    language_names: dict[str, str] = {}
    # The constructor has code of its own that adds or lists tokens.
    edits_tokens: bool = False
    # The post-processor is remade from `add_bos_token` and `add_eos_token`.
    follows_add_flags: bool = False
    # 4.x: the Python class behind a Rust one, which `add_prefix_space` may force it to use.
    slow: str = ""
    prefix_needs_model: bool = False
    # 5.x: only the vocabulary comes from tokenizer.json, and `automatic_roles` may replace its post-processor.
    rebuilds: bool = False
    model: str = ""
    automatic_roles: tuple[list[str], list[str]] | None = None


class Choice(NamedTuple):
    """With `refusal`, AutoTokenizer refuses the folder and `cls` stands in for the class that users load it with."""

    cls: TokenizerClass
    refusal: LoadFailure | None = None


@cache
def _table(part: str) -> dict[str, msgspec.Raw]:
    with open(os.path.join(os.path.dirname(__file__), "measured", f"{part}.json"), "rb") as stream:
        return msgspec.json.decode(stream.read(), type=dict[str, msgspec.Raw])


@lru_cache(4096)
def measured(part: str, name: str, loader: Loader) -> Any:
    return _row(part, name).get(loader.series) if name in _table(part) else None


@cache
def _row(part: str, name: str) -> dict[str, Any]:
    groups = msgspec.json.decode(_table(part)[name])
    return {series: value for group, value in groups.items() for series in group.split()}


@cache
def named(name: str, loader: Loader) -> TokenizerClass | None:
    facts = measured("classes", name, loader)
    return msgspec.convert(facts | {"key": name}, TokenizerClass) if facts else None


def required(name: str, loader: Loader) -> TokenizerClass:
    cls = named(name, loader)
    assert cls is not None, name
    return cls


def generic(loader: Loader) -> TokenizerClass:
    return required(GENERIC if loader.generation == 4 else GENERIC_5, loader)


def own_classes(folder: Folder) -> object:
    """What the config's `auto_map` says of the tokenizer, in either of its spellings."""
    auto_map = folder.config.get("auto_map")
    return auto_map.get("AutoTokenizer") if isinstance(auto_map, dict) else auto_map


def has_own_code(folder: Folder) -> bool:
    return bool(own_classes(folder))


def declared_name(folder: Folder) -> str:
    return _text(folder.config.get(names.CLASS)) or _text(folder.json(names.MODEL_CONFIG).get(names.CLASS))


def choose(folder: Folder, loader: Loader) -> Choice:
    declared = declared_name(folder)
    cls = (_choose_4 if loader.generation == 4 else _choose_5)(folder, loader, declared)
    if cls and cls is not named("PreTrainedTokenizer", loader):
        return Choice(cls)
    if has_own_code(folder):
        refusal = LoadFailure(Cause.OWN_CODE, f"{quoted(declared or 'auto_map')} is the repository's own code")
    elif not declared:
        refusal = LoadFailure(Cause.CLASS_MISSING, f"no `{names.CLASS}` and no known `model_type` names the class")
    elif any(named(declared.removesuffix("Fast"), other) for other in LOADERS):
        raise LoadFailure(Cause.CLASS_UNPORTABLE, f"it has no usable class {quoted(declared)}", key=names.CLASS)
    else:
        refusal = LoadFailure(Cause.CLASS_UNKNOWN, f"it has no class {quoted(declared)}", key=names.CLASS)
    return Choice(stand_in(folder, loader), refusal)


def stand_in(folder: Folder, loader: Loader) -> TokenizerClass:
    """The plainest class that could read this folder's files."""
    has_other_vocabulary = any(name != names.TOKENIZER and names.is_vocabulary(name) for name in folder.files)
    in_python = has_other_vocabulary and (loader.slow or names.TOKENIZER not in folder)
    return required("PreTrainedTokenizer", loader) if in_python else generic(loader)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _registered(folder: Folder, loader: Loader, look_inside: bool) -> list[str]:
    model = folder.json(names.MODEL_CONFIG)
    if look_inside and model.get("model_type") == "encoder-decoder" and isinstance(model.get("encoder"), dict):
        model = model["encoder"]
    return str(measured("model_types", _text(model.get("model_type")), loader) or "").split()


def _choose_4(folder: Folder, loader: Loader, declared: str) -> TokenizerClass | None:
    if declared:
        return (None if loader.slow else named(f"{declared}Fast", loader)) or named(declared, loader)
    options = _registered(folder, loader, look_inside=True)
    return named(options[0 if loader.slow else -1], loader) if options else None


def _choose_5(folder: Folder, loader: Loader, declared: str) -> TokenizerClass | None:
    def resolve(name: str) -> TokenizerClass:
        cls = named(name.removesuffix("Fast"), loader)
        return cls if cls and cls is not named("PreTrainedTokenizer", loader) else generic(loader)

    model_type = _text(folder.json(names.MODEL_CONFIG).get("model_type"))
    registered = "".join(_registered(folder, loader, look_inside=not declared)).removesuffix("Fast")
    overrides = measured("overriding_types", model_type, loader)
    mismatch = model_type and registered != declared.removesuffix("Fast")
    if has_own_code(folder) and not overrides:
        return resolve(declared or registered) if registered or named(declared.removesuffix("Fast"), loader) else None
    if not declared:
        usable = registered or names.TOKENIZER in folder or names.SENTENCEPIECE in folder or names.TEKKEN in folder
        return resolve(registered) if usable else None
    if loader.prefers_generic_class and mismatch and folder.config.get(names.CLASS):
        # It tries the generic class first, and the declared one if that fails.
        from_json = names.TOKENIZER in folder and not isinstance(folder.config.get("tokenizer_file"), str)
        return generic(loader) if from_json or names.SENTENCEPIECE in folder else resolve(declared)
    if loader.overrides_declared_class and not has_own_code(folder):
        if declared.removesuffix("Fast") == "LlamaTokenizer" and not overrides and _is_byte_level(folder):
            return generic(loader)
        if mismatch and registered:
            named_class = resolve(registered) is not generic(loader)
            return resolve(registered if overrides else declared) if named_class else generic(loader)
    return resolve(declared)


def _is_byte_level(folder: Folder) -> bool:
    file = folder.files.get(names.TOKENIZER)
    return file is not None and not file.is_pointer and file.parsed(TokenizerJson).mentions_byte_level
