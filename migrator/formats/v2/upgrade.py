"""From format 1.0 to 2.0."""

import re
from collections.abc import Mapping
from typing import Any

from migrator.formats.jsontext import Json
from migrator.formats.model_type import model_type
from migrator.formats.v2.stages import GPT2_WORDS, Inexpressible, joined, steps_of

_ONLY_DIGITS = re.compile(r"(\[0-9\](\+|\{[0-9,]+\})?)+")


def upgraded(old: Json, roles: Mapping[str, str]) -> Json:
    """`old` is a whole document."""
    role_to_token = {f"{role}_token": text for role, text in roles.items()}
    steps = steps_of(old.get("pre_tokenizer"), "pretokenizers")
    piece_normalizer, splits = _pre_tokenizer(steps)
    return {
        "version": "2.0",
        "truncation": old.get("truncation"),
        "padding": old.get("padding"),
        "role_to_token": role_to_token,
        "added_tokens": [entry | {"control": False} for entry in old["added_tokens"]],
        "normalizer": joined(list(map(_respelt, steps_of(old.get("normalizer"), "normalizers"))), "normalizers"),
        "piece_normalizer": piece_normalizer,
        "pre_tokenizer": joined(splits, "pretokenizers"),
        "post_processor": _post_processor(steps_of(old.get("post_processor"), "processors")),
        "decoder": joined(list(map(_respelt, steps_of(old.get("decoder"), "decoders"))), "decoders"),
        "model": _model(old["model"], is_byte_level=any(step["type"] == "ByteLevel" for step in steps)),
    }


def _respelt(step: Json) -> Json:
    if "Regex" in step.get("pattern", ()):
        return step | {"pattern": _regex(step["pattern"]["Regex"], "oniguruma")}
    if step["type"] == "Metaspace":
        return {"type": "Metaspace", "replacement": step["replacement"], "prepend_scheme": _prepend_scheme(step)}
    return step


def _regex(pattern: str, syntax: str) -> Json:
    return {"Regex": {"pattern": pattern, "syntax": syntax}}


def _split(pattern: Json, behavior: str = "Isolated") -> Json:
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}


def _prepend_scheme(step: Json) -> str:
    return str(step.get("prepend_scheme", "always")) if step.get("add_prefix_space", True) else "never"


def _pre_tokenizer(steps: list[Json]) -> tuple[Json | None, list[Json]]:
    """What a step did to the text is now a piece normalizer or the model's job, and only its split remains."""
    kinds = [step["type"] for step in steps]
    if "ByteLevel" in kinds:
        return _around_byte_level(steps, kinds.index("ByteLevel"))
    after_words = kinds[:2] == ["WhitespaceSplit", "Metaspace"]
    piece_normalizer, splits = None, []
    if after_words or kinds[:1] == ["Metaspace"]:
        spaces, *steps = steps[1:] if after_words else steps
        if after_words and not (spaces.get("split", True) and _prepend_scheme(spaces) == "always"):
            raise Inexpressible("a `Metaspace` step after `WhitespaceSplit`, unless it always prepends and splits")
        piece_normalizer = {
            "type": "Metaspace",
            "replacement": spaces["replacement"],
            "prepend": _prepend_scheme(spaces),
            "whitespace_match": "any_unicode" if after_words else "only_space",
        }
        splits = [_split({"String": spaces["replacement"]}, "MergedWithNext")] if spaces.get("split", True) else []
    if any(step["type"] == "Metaspace" for step in steps):
        raise Inexpressible("a `Metaspace` step after another split")
    return piece_normalizer, splits + list(map(_respelt, steps))


def _around_byte_level(steps: list[Json], at: int) -> tuple[Json | None, list[Json]]:
    step, before = steps[at], steps[:at]
    if step.get("add_prefix_space") and before:
        raise Inexpressible("a `ByteLevel` step that adds a space after another split")
    if any(other["type"] == "Metaspace" for other in before):
        raise Inexpressible("a `Metaspace` step beside a `ByteLevel` one")
    words = [_split(_regex(GPT2_WORDS, "fancy_regex"))] if step.get("use_regex", True) else []
    splits = [*map(_respelt, before), *words, *map(_on_plain_text, steps[at + 1 :])]
    return {"type": "PrefixSpace"} if step.get("add_prefix_space") else None, splits


def _on_plain_text(step: Json) -> Json:
    """After `ByteLevel`, a step saw the bytes' letters. Only the digits are the same in those and in plain text."""
    if step["type"] == "Digits":
        return _split(_regex("[0-9]" if step.get("individual_digits") else "[0-9]+", "fancy_regex"))
    if step["type"] == "Split" and _ONLY_DIGITS.fullmatch(step["pattern"].get("Regex", "")):
        return _respelt(step)
    raise Inexpressible(f"a `{step['type']}` step after `ByteLevel`")


def _post_processor(steps: list[Json]) -> Json | None:
    adding = [step for step in steps if step["type"] != "ByteLevel"]
    if len(adding) > 1:
        raise Inexpressible("several post-processors that add tokens")
    if not adding:
        return None
    (step,) = adding
    if step["type"] == "TemplateProcessing":
        single, pair = ([_piece(item, step["special_tokens"]) for item in step[form]] for form in ("single", "pair"))
    else:
        cls, sep = ({"ids": [step[role][1]], "type_id": 0} for role in ("cls", "sep"))
        single, second = [cls, {"seq": "A", "type_id": 0}, sep], [{"seq": "B", "type_id": 0}, sep]
        is_bert = step["type"] == "BertProcessing"
        pair = single + ([item | {"type_id": 1} for item in second] if is_bert else [sep, *second])
    return {"type": "TemplateProcessing", "single": single, "pair": pair}


def _piece(item: Json, special_tokens: Json) -> Json:
    if sequence := item.get("Sequence"):
        return {"seq": sequence["id"], "type_id": sequence["type_id"]}
    token = item["SpecialToken"]
    return {"ids": special_tokens[token["id"]]["ids"], "type_id": token["type_id"]}


def _model(model: Json, is_byte_level: bool) -> Json:
    kind = model_type(model, has_scores=isinstance(model["vocab"], list))
    if is_byte_level and kind != "BPE":
        raise Inexpressible(f"a byte-level {kind} model")
    if kind != "BPE":
        return {"type": kind} | model
    merges: list[Any] = [merge.split(" ") if isinstance(merge, str) else merge for merge in model["merges"]]
    return {"type": kind, "byte_level": is_byte_level} | model | {"merges": merges}
