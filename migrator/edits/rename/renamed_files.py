"""Replaces a token's text in one file, as that file's format needs."""

import json
import re
from collections.abc import Mapping
from typing import Any

from migrator.errors import TokmigError
from migrator.formats import config_tokens, jsontext, names, spelling
from migrator.formats.file_kinds import Kind, kind_of
from migrator.formats.folder import File
from migrator.formats.jsontext import Json
from migrator.formats.sentencepiece_model import SentencePieceModel
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.readers.tokenizer import Tokenizer
from migrator.templating import token_text

Pairs = Mapping[str, str]

# The keys whose strings are text that the model reads or writes, with tokens anywhere in it.
PROSE_KEYS = ("response_template", "response_schema", "stop_strings")
_JSON_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')


def renamed_file(file: File, tokenizer: Tokenizer, pairs: Pairs) -> bytes | None:
    """The file's new bytes, or None where it needs no change."""
    name, tokens = file.name, tokenizer.tokens.tokens
    if file.is_pointer:
        raise TokmigError(
            "this is a Git LFS pointer, so the token cannot be renamed in it", file.place, "Run `git lfs pull`"
        )
    kind = kind_of(file)
    if kind is Kind.TOKENIZER:
        return _in_tokenizer_json(file.parsed(TokenizerJson), pairs)
    if name.endswith(".jinja"):
        return _in_text(file, token_text.renamed(file.text, pairs, tokens))
    if kind is Kind.PIECES:
        model = file.parsed(SentencePieceModel)
        return model.rewritten(pairs, {}) if not pairs.keys().isdisjoint(model.pieces) else None
    if kind is Kind.LINES:
        return _in_text(file, re.sub(r"[^\r\n]+", lambda line: pairs.get(line[0], line[0]), file.text))
    if names.is_vocabulary(name) and name.endswith(".json"):
        return _in_json_strings(file.utf8, pairs)
    if not name.endswith(".json"):
        return None
    if name == names.ADDED:
        value = {pairs.get(text, text): token_id for text, token_id in file.json.items()}
    else:
        value = _in_config(file.json, pairs, tokens, name in (names.CONFIG, names.MAP))
    return tokenizer.folder.with_json(name, value)[name].data if value != file.json else None


def _in_text(file: File, text: str) -> bytes | None:
    if text == file.text:
        return None
    if not file.is_plain_utf8:
        cause = "the file has a byte-order mark or is UTF-16, and loaders misread it"
        raise TokmigError(cause, file.place, "Run `tokmig check --fix` first")
    return jsontext.encode(text)


def is_pattern_key(key: str) -> bool:
    """As `response_template` and the older `response_schema` name their regular expressions."""
    return key.endswith("pattern") or "regex" in key


def is_distinctive(text: str) -> bool:
    """Whether this text, found inside a longer one, is surely the token and not part of a word."""
    return len(text.strip()) > 2 and re.fullmatch(r"[\w ]+", text) is None


def _within_strings(value: Any, pairs: Pairs, tokens: Mapping[str, Any], key: str = "") -> Any:
    """For stop strings, prompts, and the patterns that take a reply apart."""
    if isinstance(value, dict):
        return {name: _within_strings(item, pairs, tokens, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_within_strings(item, pairs, tokens, key) for item in value]
    if not isinstance(value, str):
        return value
    if is_pattern_key(key):
        return token_text.renamed_in_pattern(value, pairs, tokens)
    if value in pairs:
        return pairs[value]
    return token_text.renamed_in_text(value, {old: new for old, new in pairs.items() if is_distinctive(old)}, tokens)


def _in_config(config: Json, pairs: Pairs, tokens: Mapping[str, Any], declares: bool) -> Json:
    def spelt(token: Any) -> Any:
        if (new := pairs.get(spelling.text_of(token) or "")) is None:
            return token
        return new if isinstance(token, str) else token | {"content": new}

    def in_templates(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(in_templates, value))
        if isinstance(value, dict):
            return {key: item if key == "name" else in_templates(item) for key, item in value.items()}
        return token_text.renamed(value, pairs, tokens) if isinstance(value, str) else value

    # Outside the keys that hold tokens, a plain word such as `left` is more likely a setting than a token.
    markers = {old: new for old, new in pairs.items() if not old.isalpha() and not old.isspace()}
    changed: Json = _everywhere(config, markers)
    changed |= {key: _within_strings(config[key], markers, tokens) for key in PROSE_KEYS if key in config}
    if declares:
        changed |= {key: value for key, value in config_tokens.respelt(config, spelt).items() if value != config[key]}
        if isinstance(entries := config.get(names.DECODER), dict):
            changed[names.DECODER] = {key: spelt(entry) for key, entry in entries.items()}
    if "chat_template" in config:
        changed["chat_template"] = in_templates(config["chat_template"])
    return changed


def _everywhere(value: Any, pairs: Pairs) -> Any:
    if isinstance(value, dict):
        kept = ("type", "Sequence", "seq")  # a post-processor's own words
        return {pairs.get(key, key): item if key in kept else _everywhere(item, pairs) for key, item in value.items()}
    if isinstance(value, list):
        return [_everywhere(item, pairs) for item in value]
    return pairs.get(value, value) if isinstance(value, str) else value


def _in_json_strings(data: bytes, pairs: Pairs) -> bytes:
    """Every other byte of a vocabulary stays as it is."""

    def one(match: re.Match[bytes]) -> bytes:
        text = json.loads(match[0]) if b"\\" in match[0] else match[0][1:-1].decode()
        return jsontext.encode(json.dumps(pairs[text], ensure_ascii=False)) if text in pairs else match[0]

    return _JSON_STRING.sub(one, data)


def _in_tokenizer_json(file: TokenizerJson, pairs: Pairs) -> bytes:
    document = file.document
    members: Json = {
        key: _everywhere(document[key], pairs) for key in ("post_processor", "role_to_token") if key in document
    }
    members["added_tokens"] = [e | {"content": pairs.get(e["content"], e["content"])} for e in document["added_tokens"]]
    for section, key in (("padding", "pad_token"), ("model", "unk_token"), ("decoder", "pad_token")):
        if (text := (document.get(section) or {}).get(key, "")) in pairs:
            members[section] = document[section] | {key: pairs[text]}
    if all(file.vocabulary.id_of(old) is None for old in pairs):
        return file.rewritten(members)
    return file.rewritten(members, vocab=_in_json_strings(file.raw("vocab"), pairs))
