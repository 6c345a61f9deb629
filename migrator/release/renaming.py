"""Gives tokens new text in every file of a folder, and keeps their ids."""

import dataclasses
import json
import re
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from migrator.compare import proof
from migrator.compare.compatibility import is_reserved_slot
from migrator.compare.readings import ignores_normalized, without_normalized
from migrator.errors import TokmigError
from migrator.files import jsontext, names, sentencepiece_model, spelling
from migrator.files.folder import File, Folder
from migrator.files.jsontext import Json
from migrator.files.sentencepiece_model import SentencePieceModel
from migrator.files.tokenizer_json import TokenizerJson
from migrator.files.vocabulary import Vocabulary, merges_of
from migrator.loaders import sources
from migrator.loaders.reader import read_all
from migrator.loaders.reading import Reading, Readings
from migrator.migration import shapes
from migrator.model import STANDARD_ROLES
from migrator.release import template_text
from migrator.tokenizer import Tokenizer
from migrator.wording import quoted

Pairs = Mapping[str, str]

_JSON_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+"')
_MARKER = re.compile(r"(?!<0x[0-9A-F]{2}>$)[<\[].+[>\]]", re.DOTALL)


def renamed(tokenizer: Tokenizer, pairs: Pairs) -> Folder:
    """The folder after the renames, proved to differ in nothing else."""
    _refuse_unsafe(tokenizer, pairs)
    folder = tokenizer.folder
    changes = {name: data for name, file in folder.files.items() if (data := _in_file(file, tokenizer, pairs))}
    after = _with_class_tokens(folder.with_changes(changes), tokenizer.reading, pairs).read_back()
    expected = Readings({loader: _expected(old, pairs) for loader, old in tokenizer.readings.loaded.items()}, {})
    readings = read_all(after)
    # A role that the class supplied is now stated, and takes its entry's `normalized`. Where that is idle, let it.
    for loaded in (expected.loaded, readings.loaded):
        loaded |= {loader: without_normalized(one) for loader, one in loaded.items() if ignores_normalized(one)}
    # Settings and the pipeline hold token text too, and have been renamed with it.
    noticed = proof.noticed(expected, readings, ignore=("setting", "pipeline"))
    proof.refuse(noticed, folder.place)
    return after


def _refuse_unsafe(tokenizer: Tokenizer, pairs: Pairs) -> None:
    folder, reading = tokenizer.folder, tokenizer.reading
    file = sources.tokenizer_json(folder)
    in_vocabulary = {old for old in pairs if reading.knows_vocabulary and reading.vocabulary.id_of(old) is not None}
    merges = (
        []
        if not in_vocabulary
        else file.merges
        if file
        else folder[names.MERGES].parsed(merges_of)
        if names.MERGES in folder
        else []
    )
    for merge in merges:
        left, _, right = merge.partition(" ")
        if left in in_vocabulary or right in in_vocabulary or left + right in in_vocabulary:
            old = next(text for text in (left, right, left + right) if text in in_vocabulary)
            raise TokmigError(f"{quoted(old)} cannot be renamed: the merge {quoted(merge)} depends on it", folder.place)
    for old, new in pairs.items():
        if old not in tokenizer.tokens.tokens and not _is_marker(old):
            cause = f"{quoted(old)} is an ordinary token, and text that holds it would encode differently"
            raise TokmigError(cause, folder.place, "Rename an added token or an unused slot")
        if old in in_vocabulary and names.VOCAB_TXT in folder and (new != new.strip() or len(new.splitlines()) > 1):
            raise TokmigError(f"{names.VOCAB_TXT} cannot hold {quoted(new)}, for its white space", folder.place)


def _is_marker(text: str) -> bool:
    return _MARKER.fullmatch(text) is not None or is_reserved_slot(text)


def _in_file(file: File, tokenizer: Tokenizer, pairs: Pairs) -> bytes | None:
    name, tokens = file.name, tokenizer.tokens.tokens
    if file.is_pointer:
        raise TokmigError(
            "this is a Git LFS pointer, so the token cannot be renamed in it", file.place, "Run `git lfs pull`"
        )
    if name == names.TOKENIZER:
        return _in_tokenizer_json(file.parsed(TokenizerJson), pairs)
    if name.endswith(".jinja"):
        return jsontext.encode(template_text.renamed(file.text, pairs, tokens))
    if name.endswith((".model", ".spm")) and not sentencepiece_model.is_tiktoken(file):
        model = file.parsed(SentencePieceModel)
        return model.rewritten(pairs, {}) if not pairs.keys().isdisjoint(model.pieces) else None
    if names.is_vocabulary(name) and name.endswith(".txt") and name != names.MERGES:
        return jsontext.encode(re.sub(r"[^\r\n]+", lambda line: pairs.get(line[0], line[0]), file.text))
    if names.is_vocabulary(name) and name.endswith(".json"):
        return _in_json_strings(file.utf8, pairs)
    if not name.endswith(".json"):
        return None
    if name == names.ADDED:
        value = {pairs.get(text, text): token_id for text, token_id in file.json.items()}
    else:
        value = _in_config(file.json, pairs, tokens, name in (names.CONFIG, names.MAP))
    return tokenizer.folder.with_json(name, value)[name].data if value != file.json else None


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
        return template_text.renamed(value, pairs, tokens) if isinstance(value, str) else value

    # Outside the keys that hold tokens, a plain word such as `left` is more likely a setting than a token.
    markers = {old: new for old, new in pairs.items() if not old.isalpha() and not old.isspace()}
    changed: Json = _everywhere(config, markers)
    if declares:
        changed |= {key: value for key, value in shapes.respelt(config, spelt).items() if value != config[key]}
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


def _with_class_tokens(folder: Folder, old: Reading, pairs: Pairs) -> Folder:
    """Writes out what the class supplied under the old name, which it would otherwise go on supplying."""
    declared = folder.config if names.DECODER in folder.config else folder.config | folder.json(names.MAP)
    keys: Json = {
        f"{role}_token": pairs[old.roles[role]]
        for role in STANDARD_ROLES
        if old.roles.get(role) in pairs and f"{role}_token" not in declared
    }
    listed = [pairs.get(text, text) for text in old.listed]
    if listed != list(old.listed) and not declared.get(names.LIST) and not isinstance(declared.get(names.EXTRA), list):
        keys[names.LIST] = listed
    sentinels = [sum("<extra_id_" in text for text in texts) for texts in (old.listed, listed)]
    if "extra_ids" in old.cls.defaults and sentinels[0] != sentinels[1]:
        keys["extra_ids"] = sentinels[1]
    return folder.with_json(names.CONFIG, folder.config | keys) if keys else folder


def _expected(old: Reading, pairs: Pairs) -> Reading:
    vocabulary = old.vocabulary
    if old.knows_vocabulary:
        vocabulary = Vocabulary({pairs.get(text, text): token_id for text, token_id in vocabulary.ids.items()})
    return dataclasses.replace(
        old,
        roles={role: pairs.get(text, text) for role, text in old.roles.items()},
        listed=tuple(pairs.get(text, text) for text in old.listed),
        table={i: replace(token, content=pairs.get(token.content, token.content)) for i, token in old.table.items()},
        oddities={pairs.get(text, text): oddity for text, oddity in old.oddities.items()},
        vocabulary=vocabulary,
    )
