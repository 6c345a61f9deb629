"""AutoTokenizer looks the class up by name, and each transformers version knows other names."""

from collections.abc import Iterator

from migrator.compare.proof import READING_ASPECTS, Allow
from migrator.edits.migrate import repairs
from migrator.formats import names
from migrator.readers.failures import Cause
from migrator.readers.transformers import classes
from migrator.readers.transformers.versions import NEWEST, SLOW
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import quoted


def _reads_as_generic(checked: CheckedFolder) -> bool:
    """Whether naming the generic class only says what transformers 5 does already."""
    if checked.config.get(names.CLASS) == classes.GENERIC_5:
        return True
    newest = checked.readings.working.get(NEWEST)
    is_unnamed = not classes.declared_name(checked.folder) and names.TOKENIZER in checked.folder
    return is_unnamed and newest is not None and newest.cls is classes.generic(NEWEST)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    name = classes.declared_name(checked.folder)
    for failure, loaders in checked.failures(Cause.CLASS_UNPORTABLE, Cause.CLASS_UNKNOWN, Cause.CLASS_MISSING):
        is_generic = _reads_as_generic(checked)
        advice = f"Name `{classes.GENERIC}`" + ("" if is_generic else ", or the model's own class")
        if loaders == SLOW.name:
            advice = f"There is no such Python class; name `{name}Fast` if anyone passes `use_fast=False`"
        evidence = f"`{names.CLASS}` is {quoted(name)}" if name else failure.text
        harm = f"AutoTokenizer fails in transformers {loaders}"
        yield Problem(names.CONFIG, evidence, harm, advice, "advice" if loaders == SLOW.name else None, is_generic)


def fix(checked: CheckedFolder) -> Fix:
    folder = checked.with_config(repairs.portable_class(checked.config | {names.CLASS: classes.GENERIC_5}))
    # A loader that found no class had no reading to keep, only that of a stand-in.
    classless = [
        loader
        for loader, one in checked.readings.loaded.items()
        if one.refusal and one.refusal.cause is Cause.CLASS_MISSING
    ]
    return Fix(folder, [Allow(READING_ASPECTS, classless)])


RULE = Rule("the class name is missing, or is one that a supported loader lacks", "error", find, fix, order=18)
