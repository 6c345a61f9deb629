"""The ids that a tokenizer puts before and after every text: its automatic bos and eos."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from migrator.errors import FileError
from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.model import STANDARD_ROLES
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers import classes
from migrator.readers.transformers.backends import PythonTable, RustTable
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.versions import (
    NEWEST,
    Loader,
)

# An id that depends on more than the roles, such as the source language's.
OTHER = -1


class AutomaticIds(NamedTuple):
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()


_UNKNOWN = AutomaticIds((OTHER,), (OTHER,))
# Converted from their own files by 4.x, these frame text with their usual tokens, whatever the roles are.
_USUAL_SPELLING = {
    f"{name}Tokenizer"
    for name in ["Albert", "BigBird", "Camembert", "Deberta", "DebertaV2", "T5", "XLMRoberta", "XLNet"]
}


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


def automatic_ids_of(
    file: TokenizerJson | None,
    values: Json,
    roles: Mapping[str, str],
    table: RustTable | PythonTable,
    cls: TokenizerClass,
    loader: Loader,
) -> AutomaticIds:
    """`file` is given where the tokenizer is built from tokenizer.json."""

    in_rust_5 = loader.generation == 5 and cls.rust

    def id_of(text: str | None) -> int:
        found = table.ids[text] if text in table.ids else table.vocabulary.id_of(text) if text else None
        return OTHER if found is None else found

    def of_roles(sides: Iterable[list[str]], texts: Mapping[str, str] = roles) -> AutomaticIds:
        return AutomaticIds(*(tuple(id_of(texts.get(role)) for role in side) for side in sides))

    def flagged(role: str) -> list[str]:
        key = f"add_{role}_token"
        wanted = values.get(key, cls.defaults.get(key))
        if not in_rust_5 and not _takes(cls, key, loader):
            return []
        insists = (
            cls.follows_add_flags if loader.generation == 4 else loader.insists_on_bos and cls.rust and role == "bos"
        )
        if wanted and role not in roles and insists:
            raise LoadFailure(Cause.BAD_SETTING, f"`{key}` is on, but there is no {role} token", key=key)
        return [role] if wanted and role in roles else []

    by_flags = of_roles([flagged("bos"), flagged("eos")])
    if cls.languages:
        return _UNKNOWN
    if cls.follows_add_flags or (in_rust_5 and "add_bos_token" in cls.defaults):
        return by_flags
    if in_rust_5 and cls.automatic_roles:
        return of_roles(cls.automatic_roles)
    if in_rust_5 and ("add_bos_token" in values or "add_eos_token" in values):
        return by_flags
    if file and (stated := stated_automatic_ids(file)) is not None:
        return stated
    if (file and not in_rust_5) or (in_rust_5 and cls.name != "AlbertTokenizer"):
        return AutomaticIds()
    if not (sides := usual_sides(cls)):
        return by_flags if cls.name in classes.VERIFIED else _UNKNOWN
    if cls.rust and not in_rust_5 and cls.name in _USUAL_SPELLING:
        return of_roles(sides, {role: cls.defaults.get(f"{role}_token", "") for role in STANDARD_ROLES})
    return of_roles(sides)


def _takes(cls: TokenizerClass, flag: str, loader: Loader) -> bool:
    """A class ignores a flag that it has no default for. One that tokmig does not know may take either."""
    twin = classes.named(cls.slow, loader) or cls
    return flag in cls.defaults or flag in twin.defaults or cls.name == "PreTrainedTokenizer"


def usual_sides(cls: TokenizerClass) -> tuple[list[str], list[str]] | None:
    family = classes.named(cls.name, NEWEST)
    in_pair = "cls_token" in cls.defaults and "sep_token" in cls.defaults
    if in_pair and cls.name != "XLNetTokenizer":
        return ["cls"], ["sep"]
    return family.automatic_roles if family and "add_bos_token" not in family.defaults else None
