"""The ids that a tokenizer puts before and after every text: its automatic bos and eos."""

from collections.abc import Iterable, Mapping

from migrator.formats.jsontext import Json
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.model import STANDARD_ROLES
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import OTHER, AutomaticIds, stated_automatic_ids
from migrator.readers.transformers import classes
from migrator.readers.transformers.backends import PythonTable, RustTable
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.versions import (
    NEWEST,
    Loader,
)

_UNKNOWN = AutomaticIds((OTHER,), (OTHER,))
# Converted from their own files by 4.x, these frame text with their usual tokens, whatever the roles are.
_USUAL_SPELLING = {
    f"{name}Tokenizer"
    for name in ["Albert", "BigBird", "Camembert", "Deberta", "DebertaV2", "T5", "XLMRoberta", "XLNet"]
}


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
