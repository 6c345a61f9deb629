"""In 4.x, `use_fast=False` picks a Python class, which cannot read tokenizer.json."""

from collections.abc import Iterator

from migrator.readers.failures import Cause
from migrator.readers.transformers.versions import SLOW
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for failure, loaders in checked.failures(Cause.FILES_MISSING):
        if loaders == SLOW.name:
            harm = "`use_fast=False` fails in transformers 4"
            yield Problem(
                failure.file, f"the Python class of {failure.text}", harm, "Ship that too, if anyone needs it"
            )


RULE = Rule("only tokenizer.json is there, so the slow tokenizer cannot load", "advice", find, order=72)
