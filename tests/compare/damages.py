"""Ways to damage one file in one place. Each is (what was done, the new contents or None)."""

import codecs
import copy
import json

from sentencepiece.sentencepiece_model_pb2 import ModelProto

_PLACES_IN_A_TABLE = 4
_CONFIG_KEYS = {
    "add_prefix_space": True,
    "add_bos_token": True,
    "add_eos_token": True,
    "clean_up_tokenization_spaces": True,
    "split_special_tokens": True,
    "padding_side": "left",
    "model_max_length": 5,
    "pad_token": "a",
    "eos_token": None,
    "from_slow": True,
    "tokenizer_class": "PreTrainedTokenizerFast",
    "added_tokens_decoder": {},
}
_MODEL_KEYS = {"byte_fallback": True, "ignore_merges": True, "end_of_word_suffix": "o", "unk_token": "a"}
_PIECE_OPTIONS = {
    "normalizer_spec": {"add_dummy_prefix": False, "remove_extra_whitespaces": False, "escape_whitespaces": False},
    "trainer_spec": {"unk_surface": "?", "unk_id": 1, "eos_piece": "a", "model_type": 4, "byte_fallback": False},
}


def damages(name, contents, rng):
    yield "removed", None
    if isinstance(contents, bytes):
        yield from _in_pieces(contents, rng)
        return
    text = contents if isinstance(contents, str) else json.dumps(contents, ensure_ascii=False)
    yield "byte-order mark", codecs.BOM_UTF8 + text.encode()
    yield "cut off", text[: len(text) * 2 // 3]
    if isinstance(contents, str):
        yield from _in_lines(contents, rng)
        return
    yield from _in_json(contents, rng)
    for key, value in _CONFIG_KEYS.items() if name == "tokenizer_config.json" else ():
        yield f"{key} set", contents | {key: value}
    for key, value in _MODEL_KEYS.items() if name == "tokenizer.json" else ():
        yield f"model.{key} set", contents | {"model": {key: value} | contents["model"] | {key: value}}


def _places(keys, rng):
    """All of a short list. Of a table, the ends, where special and merged tokens are, and some others."""
    keys = list(keys)
    return (
        keys if len(keys) <= 12 else list(dict.fromkeys([keys[0], *keys[-2:], *rng.sample(keys, _PLACES_IN_A_TABLE)]))
    )


def _others(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1]
    if isinstance(value, float):
        return [value - 5, value - 1e-6]
    if isinstance(value, str):
        return [value + " ", "a"]
    return [True] if value is None else [None]


def _in_json(document, rng, path=()):
    def edited(change):
        new = node = copy.deepcopy(document)
        for step in path:
            node = node[step]
        change(node)
        return new

    def swap(node, one, other):
        node[one], node[other] = node[other], node[one]

    node = document
    for step in path:
        node = node[step]
    keys = list(node) if isinstance(node, dict) else list(range(len(node)))
    for key in _places(keys, rng):
        here, before = ".".join(map(str, (*path, key))), keys[keys.index(key) - 1]
        yield f"{here} removed", edited(lambda node, key=key: node.pop(key))
        for other in _others(node[key]):
            yield f"{here} = {other!r}", edited(lambda node, key=key, other=other: node.__setitem__(key, other))
        if type(node[key]) is type(node[before]) and (isinstance(node, list) or type(node[key]) is int):
            yield f"{here} swapped", edited(lambda node, key=key, before=before: swap(node, key, before))
        if isinstance(node[key], dict | list):
            yield from _in_json(document, rng, (*path, key))


def _in_lines(text, rng):
    lines = text.splitlines(keepends=True)
    yield "no final line break", text.removesuffix("\n")
    yield "Windows line ends", text.replace("\n", "\r\n")
    for at in _places(range(len(lines)), rng):
        head, line, tail = "".join(lines[:at]), lines[at], "".join(lines[at + 1 :])
        yield f"line {at} removed", head + tail
        yield f"line {at} twice", head + line + line + tail
        yield f"line {at} moved to the end", head + tail + line
        yield f"line {at} respelt", head + "x" + line + tail
        yield f"line {at} with a space", head + line.replace("\n", " \n") + tail
        yield f"blank line {at}", head + "\n" + line + tail


def _in_pieces(data, rng):
    def edited(holder, field, value):
        proto = ModelProto.FromString(data)
        setattr(holder(proto), field, value)
        return proto.SerializeToString()

    yield "cut off", data[: len(data) * 2 // 3]
    for at in _places(range(len(ModelProto.FromString(data).pieces)), rng):
        for field, value in (("piece", "zz"), ("score", -99.0), ("type", 3), ("type", 4), ("type", 5)):
            yield f"piece {at}: {field} = {value}", edited(lambda proto, at=at: proto.pieces[at], field, value)
    for spec, options in _PIECE_OPTIONS.items():
        for field, value in options.items():
            yield f"{field} = {value}", edited(lambda proto, spec=spec: getattr(proto, spec), field, value)
