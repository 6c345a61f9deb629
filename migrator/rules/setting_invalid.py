"""Every key of the config goes to the tokenizer's constructor, and some make it raise."""

from collections.abc import Iterator

from migrator.edits.migrate import repairs
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.failures import Cause
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule

_CAUSES = (Cause.NULL_SETTING, Cause.METHOD_NAME, Cause.PREFIX_NEEDS_MODEL)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for failure, loaders in checked.failures(*_CAUSES, Cause.BAD_SETTING):
        fixable = failure.cause in _CAUSES
        advice = "Remove the key" if fixable else "Correct the value"
        yield Problem(failure.file, failure.text, f"transformers {loaders} cannot load it", advice, fixable=fixable)


def fix(checked: CheckedFolder) -> Folder:
    config = repairs.repaired(checked.folder, checked.readings, checked.config, causes=_CAUSES)
    return checked.folder.with_json(names.CONFIG, config)


RULE = Rule("a key of the config makes a loader raise", "error", find, fix, order=22)
