"""The names that GGUF gives to a tokenizer's parts."""

import re
from collections.abc import Mapping

from migrator.formats.gguf.header import Header, KeyChanges
from migrator.formats.gguf.values import Type, Value

ARCHITECTURE = "general.architecture"
MODEL = "tokenizer.ggml.model"
PRE_TOKENIZER = "tokenizer.ggml.pre"
TOKENS = "tokenizer.ggml.tokens"
TYPES = "tokenizer.ggml.token_type"
SCORES = "tokenizer.ggml.scores"
MERGES = "tokenizer.ggml.merges"
ADD_BOS = "tokenizer.ggml.add_bos_token"
ADD_EOS = "tokenizer.ggml.add_eos_token"
# Ollama's list of stop ids, which llama.cpp ignores.
STOP_IDS = "tokenizer.ggml.eos_token_ids"
TEMPLATE = "tokenizer.chat_template"
TEMPLATE_NAMES = "tokenizer.chat_templates"
EMBEDDING = "token_embd.weight"

# By tokmig's name for a role, GGUF's.
ROLE_NAMES = {
    **{role: role for role in ("bos", "eos", "eot", "eom", "mask", "fim_pad")},
    "unk": "unknown",
    "sep": "seperator",  # sic
    "pad": "padding",
    "fim_prefix": "fim_pre",
    "fim_suffix": "fim_suf",
    "fim_middle": "fim_mid",
    "fim_repo": "fim_rep",
    "fim_separator": "fim_sep",
}
ROLE_KEYS = {role: f"tokenizer.ggml.{name}_token_id" for role, name in ROLE_NAMES.items()}
# A preset may use either name.
ROLE_ALIASES = {name: role for role, name in ROLE_NAMES.items() if name.startswith("fim_")}

# By number, which is the same as in a SentencePiece model.
TYPE_NAMES = {1: "normal", 2: "unknown", 3: "control", 4: "user-defined", 5: "unused", 6: "byte"}


def role_keys(header: Header) -> dict[str, str]:
    """Three roles have an older key, which wins where a file has it."""
    older = {f"fim_{name}": f"tokenizer.ggml.{name}_token_id" for name in ("prefix", "suffix", "middle")}
    return ROLE_KEYS | {role: key for role, key in older.items() if key in header.values}


def vocabulary_size(header: Header) -> str:
    return f"{header.get(ARCHITECTURE, str)}.vocab_size"


def is_mended(key: str, header: Header) -> bool:
    """Whether `--onto` may change this key."""
    own = {TOKENS, TYPES, SCORES, ADD_BOS, ADD_EOS, STOP_IDS, vocabulary_size(header), *role_keys(header).values()}
    return key in own or key.startswith(TEMPLATE)


def type_name(number: int) -> str:
    return TYPE_NAMES.get(number, f"undefined ({number})")


def templates_in(header: Header) -> dict[str, str]:
    """The chat templates by name."""
    named = {key.removeprefix(f"{TEMPLATE}."): key for key in header.values if key.startswith(f"{TEMPLATE}.")}
    texts = {name: header.get(key, str) for name, key in ({"default": TEMPLATE} | named).items()}
    return {name: text for name, text in texts.items() if text}


def template_name(name: str) -> str:
    """As llama.cpp's converter spells it in a key."""
    return re.sub("[^A-Za-z0-9]", "_", name)


def template_changes(header: Header, templates: Mapping[str, str]) -> KeyChanges:
    """The keys to set and remove, for the header to hold these templates and no others."""
    changes: KeyChanges = dict.fromkeys(key for key in header.values if key.startswith(TEMPLATE))
    for name, text in templates.items():
        changes[TEMPLATE if name == "default" else f"{TEMPLATE}.{name}"] = Value.of(Type.STRING, text)
    if names := [name for name in templates if name != "default"]:
        changes[TEMPLATE_NAMES] = Value.array_of(Type.STRING, names)
    return changes
