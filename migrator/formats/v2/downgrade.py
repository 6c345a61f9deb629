"""From format 2.0 to 1.0, which is all that transformers can load."""

from collections.abc import Mapping

from migrator.formats.jsontext import Json
from migrator.formats.v2.stages import GPT2_WORDS, Inexpressible, joined, steps_of


def downgraded(new: Json) -> Json:
    """`new` is a whole document. Its `role_to_token` has no place in the result."""
    model = {key: value for key, value in new["model"].items() if key != "byte_level"}
    splits = _respelt_steps(new, "pre_tokenizer", "pretokenizers")
    piece_normalizer = new.get("piece_normalizer") or {}
    if new["model"].get("byte_level"):
        splits = _with_byte_level(splits, piece_normalizer)
    elif piece_normalizer:
        splits = _with_metaspace(splits, piece_normalizer)
    added = [{key: value for key, value in entry.items() if key != "control"} for entry in new["added_tokens"]]
    return {
        "version": "1.0",
        "truncation": new.get("truncation"),
        "padding": new.get("padding"),
        "added_tokens": added,
        "normalizer": joined(_respelt_steps(new, "normalizer", "normalizers"), "normalizers"),
        "pre_tokenizer": joined(splits, "pretokenizers"),
        "post_processor": _template(new["post_processor"], _texts(model, added)) if new.get("post_processor") else None,
        "decoder": joined(_respelt_steps(new, "decoder", "decoders"), "decoders"),
        "model": model,
    }


def _respelt_steps(document: Json, stage: str, key: str) -> list[Json]:
    steps = []
    for step in steps_of(document.get(stage), key):
        if "Regex" in step.get("pattern", ()):
            step = step | {"pattern": {"Regex": step["pattern"]["Regex"]["pattern"]}}
        steps.append({"behavior": "Isolated", "invert": False} | step if step["type"] == "Split" else step)
    return steps


def _is_split(step: Json, pattern: Json, behavior: str) -> bool:
    return step == {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}


def _with_byte_level(splits: list[Json], piece_normalizer: Json) -> list[Json]:
    splits_words = bool(splits) and _is_split(splits[-1], {"Regex": GPT2_WORDS}, "Isolated")
    before = splits[:-1] if splits_words else splits
    if piece_normalizer and (before or piece_normalizer["type"] != "PrefixSpace"):
        raise Inexpressible(f"`{piece_normalizer['type']}` before this byte-level model's splits")
    options = {"add_prefix_space": bool(piece_normalizer), "trim_offsets": True, "use_regex": splits_words}
    return [*before, {"type": "ByteLevel", **options}]


def _with_metaspace(splits: list[Json], spaces: Json) -> list[Json]:
    if spaces["type"] != "Metaspace":
        raise Inexpressible(f"`{spaces['type']}` without a byte-level model")
    splits_words = bool(splits) and _is_split(splits[0], {"String": spaces["replacement"]}, "MergedWithNext")
    joins_spaces = spaces.get("whitespace_match") == "any_unicode"
    if joins_spaces and not (splits_words and spaces["prepend"] == "always"):
        raise Inexpressible("a `Metaspace` for any white space, unless it always prepends and splits")
    options = {"replacement": spaces["replacement"], "prepend_scheme": spaces["prepend"], "split": splits_words}
    before = [{"type": "WhitespaceSplit"}] if joins_spaces else []
    return [*before, {"type": "Metaspace", **options}, *(splits[1:] if splits_words else splits)]


def _texts(model: Json, added: list[Json]) -> dict[int, str]:
    vocab = model["vocab"]
    pairs = vocab.items() if isinstance(vocab, dict) else ((piece, index) for index, (piece, _) in enumerate(vocab))
    return {token_id: text for text, token_id in pairs} | {entry["id"]: entry["content"] for entry in added}


def _template(processor: Json, texts: Mapping[int, str]) -> Json:
    forms: dict[str, list[Json]] = {"single": [], "pair": []}
    special_tokens = {}
    for form, pieces in forms.items():
        for piece in processor[form]:
            type_id = piece.get("type_id", 0)
            if "seq" in piece:
                pieces.append({"Sequence": {"id": piece["seq"], "type_id": type_id}})
            for token_id in piece.get("ids", ()):
                text = texts[token_id]
                special_tokens[text] = {"id": text, "ids": [token_id], "tokens": [text]}
                pieces.append({"SpecialToken": {"id": text, "type_id": type_id}})
    return {"type": "TemplateProcessing", **forms, "special_tokens": special_tokens}
