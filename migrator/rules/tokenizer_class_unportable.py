"""AutoTokenizer looks the class up by name, and each release knows other names."""

from collections.abc import Iterator

from migrator.edits.migrate import repairs
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.failures import Cause
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import (
    SLOW,
)
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    name = classes.declared_name(checked.folder)
    for failure, loaders in checked.failures(Cause.CLASS_UNPORTABLE, Cause.CLASS_UNKNOWN, Cause.CLASS_MISSING):
        is_generic = checked.config.get(names.CLASS) == classes.GENERIC_5
        advice = f"Name `{classes.GENERIC}`" + ("" if is_generic else ", or the model's own class")
        if loaders == SLOW.name:
            advice = f"There is no such Python class; name `{name}Fast` if anyone passes `use_fast=False`"
        evidence = f"`{names.CLASS}` is {quoted(name)}" if name else failure.text
        harm = f"AutoTokenizer fails in transformers {loaders}"
        yield Problem(names.CONFIG, evidence, harm, advice, "warning" if loaders == SLOW.name else None, is_generic)


def fix(checked: CheckedFolder) -> Folder:
    return checked.with_config(repairs.portable_class(checked.config))


RULE = Rule("the class name is missing, or is one that a supported loader lacks", "error", find, fix, order=18)
