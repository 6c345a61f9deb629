"""The ids that tokenizer.json's post-processor puts around a text, and around a pair of texts."""

from typing import Any, NamedTuple

from migrator.errors import FileError
from migrator.formats.tokenizer_json import TokenizerJson

# An id that depends on more than the roles, such as the source language's.
OTHER = -1


class AutomaticIds(NamedTuple):
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()


def stated_automatic_ids(file: TokenizerJson) -> AutomaticIds | None:
    if file.document.get("post_processor") is None:
        return None
    pieces = [piece for piece, _ in _stated(file, "single")]
    text = pieces.index("A") if "A" in pieces else len(pieces)
    return AutomaticIds(*(tuple(i for i in side if isinstance(i, int)) for side in (pieces[:text], pieces[text:])))


def stated_pair(file: TokenizerJson) -> str:
    """How two texts are joined, with type ids."""
    return " ".join(f"{piece}:{type_id}" for piece, type_id in _stated(file, "pair"))


def _stated(file: TokenizerJson, form: str) -> list[tuple[Any, int]]:
    try:
        plain = [("A", 0), ("B", 1)][: 1 if form == "single" else 2]
        return _template(file.document.get("post_processor") or {}, form) or plain
    except (KeyError, TypeError, IndexError, AttributeError):
        raise FileError("`post_processor` is malformed", file.place) from None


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
