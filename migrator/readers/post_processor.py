"""The ids that a post-processor puts around a text, and around a pair of texts."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from migrator.errors import FileError
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson

# An id that depends on more than the roles, such as the source language's.
OTHER = -1
# (a token's text, its id, its type id), or ("A" or "B", None, its type id) for a text.
Piece = tuple[str, int | None, int]


class AutomaticIds(NamedTuple):
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()


class PostProcessor(NamedTuple):
    """`spelt` is as tokenizer.json has it. `pair` says how two texts are joined, with type ids."""

    spelt: Json | None
    automatic_ids: AutomaticIds
    pair: str

    @classmethod
    def of(cls, spelt: Json | None, place: str = "") -> "PostProcessor":
        pieces = [piece for piece, _ in _pieces(spelt, "single", place)]
        text = pieces.index("A") if "A" in pieces else len(pieces)
        sides = (tuple(i for i in side if isinstance(i, int)) for side in (pieces[:text], pieces[text:]))
        pair = " ".join(f"{piece}:{type_id}" for piece, type_id in _pieces(spelt, "pair", place))
        return cls(spelt, AutomaticIds(*sides), pair)

    @classmethod
    def stated_in(cls, file: TokenizerJson) -> "PostProcessor":
        return file.remember("post-processor", lambda: cls.of(file.document.get("post_processor"), file.place))


def stated_automatic_ids(file: TokenizerJson) -> AutomaticIds | None:
    stated = PostProcessor.stated_in(file)
    return None if stated.spelt is None else stated.automatic_ids


def stated_pair(file: TokenizerJson) -> str:
    return PostProcessor.stated_in(file).pair


def template_processor(single: Sequence[Piece], pair: Sequence[Piece]) -> Json:
    def spelt(pieces: Sequence[Piece]) -> list[Json]:
        return [{"Sequence" if i is None else "SpecialToken": {"id": t, "type_id": kind}} for t, i, kind in pieces]

    special = {text: {"id": text, "ids": [i], "tokens": [text]} for text, i, _ in (*single, *pair) if i is not None}
    return {"type": "TemplateProcessing", "single": spelt(single), "pair": spelt(pair), "special_tokens": special}


def _pieces(processor: Json | None, form: str, place: str) -> list[tuple[Any, int]]:
    try:
        return _template(processor or {}, form) or [("A", 0), ("B", 1)][: 1 if form == "single" else 2]
    except (KeyError, TypeError, IndexError, AttributeError, ValueError):
        raise FileError("`post_processor` is malformed", place) from None


def _template(processor: Any, form: str) -> list[tuple[Any, int]]:
    """(an id, or the name of a text; its type id) for each piece. Empty where the processor adds nothing."""
    if "processors" in processor:
        return next(filter(None, (_template(step, form) for step in reversed(processor["processors"]))), [])
    if "cls" in processor:
        first, last = int(processor["cls"][1]), int(processor["sep"][1])
        second = [(last, 0), ("B", 0), (last, 0)] if "trim_offsets" in processor else [("B", 1), (last, 1)]
        return [(first, 0), ("A", 0), (last, 0), *(second if form == "pair" else [])]
    pieces: list[tuple[Any, int]] = []
    for piece in processor.get(form, ()):
        if "Sequence" in piece:
            piece = piece["Sequence"] | {"seq": piece["Sequence"]["id"]}
        elif "SpecialToken" in piece:
            piece = piece["SpecialToken"] | {"ids": processor["special_tokens"][piece["SpecialToken"]["id"]]["ids"]}
        items = [piece["seq"]] if "seq" in piece else map(int, piece["ids"])
        pieces += [(item, piece.get("type_id", 0)) for item in items]
    return pieces
