"""Tells a lone file's format from its content."""

import os
import re

from migrator import limits
from migrator.errors import FileError
from migrator.formats import names
from migrator.formats.folder import File
from migrator.formats.gguf.folder import is_gguf_name
from migrator.formats.gguf.header import MAGIC
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import is_tiktoken

PRESET, GGUF = "preset", "gguf"
_PRESET_KEYS = ("roles", "tokens", "base", "extends", "rename", "first_id", "wrap")
# Text can start like this too, after a blank line, but has none of the control bytes that follow here.
_PIECE_MODEL = re.compile(rb"\n.\n.{0,128}[\x00-\x08\x0e-\x1f]", re.DOTALL)
_WEIGHTS = re.compile(r"(\.(safetensors|onnx|pth?)|pytorch_model[\w-]*\.bin)$")


def is_gguf(path: str) -> bool:
    """Ollama keeps its GGUF files under names with no extension."""
    if is_gguf_name(path):
        return True
    with open(path, "rb") as stream:
        return re.match(MAGIC + rb".\0\0\0", stream.read(8), re.DOTALL) is not None


def format_of(path: str) -> str:
    """The name that such a file usually has, or PRESET or GGUF."""
    if is_gguf(path):
        return GGUF
    if _WEIGHTS.search(path):
        raise FileError("this holds a model's weights, not its tokenizer", path, "Name the folder that it is in")
    is_yaml = path.lower().endswith((".yaml", ".yml"))
    if is_yaml and os.path.getsize(path) > limits.PRESET_BYTES:
        return PRESET
    file = File.at(path, names.TOKENIZER)
    if not is_yaml and (_PIECE_MODEL.match(file.data) or is_tiktoken(file)):
        return names.SENTENCEPIECE
    try:
        found = _of_json(file.json)
    except FileError:
        if is_yaml or re.search(rf"^({'|'.join(_PRESET_KEYS)}):", file.text, re.MULTILINE):
            return PRESET
        if (
            path.lower().endswith(".json")
            or file.is_pointer
            or file.text.lstrip()[:1] in ("{", "")
            or "<html" in file.text[:999].lower()
        ):
            raise
        if any(" " in line.strip() for line in file.text[:4096].splitlines()):
            raise FileError("this is neither a preset nor a tokenizer's file", path) from None
        return names.VOCAB_TXT
    if found is None and not is_yaml:
        raise FileError("this JSON is neither a preset nor a tokenizer's file", path)
    return found or PRESET


def _of_json(value: Json) -> str | None:
    if isinstance(value.get("model"), dict):
        return names.TOKENIZER
    about_tokens = [key for key in value if key.endswith("_token") or key in (names.LIST, names.EXTRA)]
    if value and all(type(item) is int for item in value.values()) and not {"model_max_length", "first_id"} & {*value}:
        return names.VOCAB_JSON if min(value.values()) == 0 else names.ADDED
    if any(key in value for key in _PRESET_KEYS):
        return PRESET
    if about_tokens and len(about_tokens) == len(value) and names.EXTRA not in value:
        return names.MAP
    is_config = about_tokens or any(key in value for key in (names.CLASS, names.DECODER, "model_max_length"))
    return names.CONFIG if is_config else None
