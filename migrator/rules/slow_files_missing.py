"""In 4.x, `use_fast=False` picks a Python class, which cannot read tokenizer.json."""

from collections.abc import Iterator

from migrator.loaders.faults import Cause
from migrator.loaders.releases import V4_57_SLOW
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject


def find(subject: Subject) -> Iterator[Problem]:
    for fault, loaders in subject.faults(Cause.FILES_MISSING):
        if loaders == V4_57_SLOW.name:
            harm = "`use_fast=False` fails in transformers 4"
            yield Problem(fault.file, f"the Python class of {fault.text}", harm, "Ship that too, if anyone needs it")


RULE = Rule("only tokenizer.json is there, so the class's Python twin cannot load", "advice", find)
