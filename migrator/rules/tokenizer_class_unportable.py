"""AutoTokenizer looks the class up by name, and each release knows other names."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.loaders import classes
from migrator.loaders.faults import Cause
from migrator.loaders.releases import V4_57_SLOW
from migrator.migration import repairs
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject
from migrator.wording import quoted


def find(subject: Subject) -> Iterator[Problem]:
    name = classes.declared_name(subject.folder)
    for fault, loaders in subject.faults(Cause.CLASS_UNPORTABLE, Cause.CLASS_UNKNOWN, Cause.CLASS_MISSING):
        is_generic = subject.config.get(names.CLASS) == classes.GENERIC_5
        advice = f"Name `{classes.GENERIC}`" + ("" if is_generic else ", or the model's own class")
        if loaders == V4_57_SLOW.name:
            advice = f"There is no such Python class; name `{name}Fast` if anyone passes `use_fast=False`"
        evidence = f"`{names.CLASS}` is {quoted(name)}" if name else fault.text
        harm = f"AutoTokenizer fails in transformers {loaders}"
        yield Problem(
            names.CONFIG, evidence, harm, advice, "warning" if loaders == V4_57_SLOW.name else None, is_generic
        )


def fix(subject: Subject) -> Folder:
    return subject.with_config(repairs.portable_class(subject.config))


RULE = Rule("the class name is missing, or is one that a supported loader lacks", "error", find, fix)
