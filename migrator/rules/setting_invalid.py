"""Every key of the config goes to the tokenizer's constructor, and some make it raise."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.loaders.faults import Cause
from migrator.migration import repairs
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject

_CAUSES = (Cause.NULL_SETTING, Cause.METHOD_NAME, Cause.PREFIX_NEEDS_MODEL)


def find(subject: Subject) -> Iterator[Problem]:
    for fault, loaders in subject.faults(*_CAUSES, Cause.BAD_SETTING):
        fixable = fault.cause in _CAUSES
        advice = "Remove the key" if fixable else "Correct the value"
        yield Problem(fault.file, fault.text, f"transformers {loaders} cannot load it", advice, fixable=fixable)


def fix(subject: Subject) -> Folder:
    config = repairs.repaired(subject.folder, subject.readings, subject.config, causes=_CAUSES)
    return subject.folder.with_json(names.CONFIG, config)


RULE = Rule("a key of the config makes a loader raise", "error", find, fix)
