"""The ids that a tokenizer puts before and after every text: its automatic bos and eos."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from migrator.errors import FileError
from migrator.files.jsontext import Json
from migrator.files.tokenizer_json import TokenizerJson
from migrator.loaders import classes
from migrator.loaders.backends import PythonTable, RustTable
from migrator.loaders.classes import TokenizerClass
from migrator.loaders.releases import V5_27, Loader
from migrator.model import STANDARD_ROLES

# An id that depends on more than the roles, such as the source language's.
OTHER = -1


class Frame(NamedTuple):
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()


_UNKNOWN = Frame((OTHER,), (OTHER,))
# When 4.x converts these from their own files, it frames text with the class's usual tokens, whatever the roles are.
_USUAL_SPELLING = {f"{name}Tokenizer" for name in "Albert BigBird Camembert Deberta DebertaV2 T5 XLMRoberta XLNet".split()}


def stated_frame(file: TokenizerJson) -> Frame | None:
    processor = file.document.get("post_processor")
    try:
        return None if processor is None else _of_processor(processor)
    except (KeyError, TypeError, IndexError, AttributeError):
        raise FileError("`post_processor` is malformed", file.place) from None


def _of_processor(processor: Any) -> Frame:
    if "processors" in processor:
        frame = Frame()
        for step in map(_of_processor, processor["processors"]):
            frame = Frame(step.before + frame.before, frame.after + step.after)
        return frame
    if "cls" in processor:
        return Frame((processor["cls"][1],), (processor["sep"][1],))
    sides: list[list[int]] = [[]]
    for piece in processor.get("single", ()):
        if "Sequence" in piece or "seq" in piece:
            sides.append([])
        else:
            sides[-1] += (piece if "ids" in piece else processor["special_tokens"][piece["SpecialToken"]["id"]])["ids"]
    return Frame(tuple(sides[0]), tuple(sides[-1] if len(sides) > 1 else ()))


def frame_of(
    file: TokenizerJson | None,
    values: Json,
    roles: Mapping[str, str],
    table: RustTable | PythonTable,
    cls: TokenizerClass,
    loader: Loader,
) -> Frame:
    """`file` is given where the tokenizer is built from tokenizer.json."""

    def id_of(text: str | None) -> int:
        found = table.ids[text] if text in table.ids else table.vocabulary.id_of(text) if text else None
        return OTHER if found is None else found

    def of_roles(sides: Iterable[list[str]], texts: Mapping[str, str] = roles) -> Frame:
        return Frame(*(tuple(id_of(texts.get(role)) for role in side) for side in sides))

    def flagged(role: str) -> list[str]:
        key = f"add_{role}_token"
        return [role] if role in roles and values.get(key, cls.defaults.get(key)) else []

    by_flags = of_roles([flagged("bos"), flagged("eos")])
    in_rust_5 = loader.generation == 5 and cls.rust
    if cls.languages:
        return _UNKNOWN
    if cls.reframes or (in_rust_5 and "add_bos_token" in cls.defaults):
        return by_flags
    if in_rust_5 and cls.frame:
        return of_roles(cls.frame)
    if in_rust_5 and ("add_bos_token" in values or "add_eos_token" in values):
        return by_flags
    if file and (stated := stated_frame(file)) is not None:
        return stated
    if (file and not in_rust_5) or (in_rust_5 and cls.name != "AlbertTokenizer"):
        return Frame()
    if not (sides := _usual_sides(cls)):
        return by_flags if cls.name in classes.VERIFIED else _UNKNOWN
    if cls.rust and not in_rust_5 and cls.name in _USUAL_SPELLING:
        return of_roles(sides, {role: cls.defaults.get(f"{role}_token", "") for role in STANDARD_ROLES})
    return of_roles(sides)


def _usual_sides(cls: TokenizerClass) -> tuple[list[str], list[str]] | None:
    family = classes.named(cls.name, V5_27)
    in_pair = "cls_token" in cls.defaults and "sep_token" in cls.defaults
    if in_pair and cls.name != "XLNetTokenizer":
        return ["cls"], ["sep"]
    return family.frame if family and "add_bos_token" not in family.defaults else None
