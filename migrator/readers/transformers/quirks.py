"""What a class's code demands of an edit."""

from collections.abc import Iterable

from migrator.formats.jsontext import Json
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.families import family_of


def settings_for_list(cls: TokenizerClass, old: Iterable[str], new: Iterable[str]) -> Json:
    return family_of(cls).settings_for_list(old, new)


def counts_from_last_listed(cls: TokenizerClass) -> bool:
    return family_of(cls).counts_from_last_listed


def looks_up_by_name(cls: TokenizerClass, text: str) -> bool:
    return family_of(cls).looks_up_by_name(cls, text)
