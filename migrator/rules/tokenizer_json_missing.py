"""Outside Python, most readers know no other vocabulary file."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.rules.support import portable_fix
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if names.TOKENIZER in checked.folder or not checked.readings.working or not checked.reading.knows_vocabulary:
        return
    reading = checked.reading
    can_fix = reading.in_rust and reading.verified
    advice = (
        f"{portable_fix.ADVICE}, which writes it"
        if can_fix
        else f"{reading.built_by} is Python code, so serve it with transformers"
    )
    harm = "`tokenizers`, transformers.js and servers outside Python cannot load the tokenizer"
    yield Problem(names.TOKENIZER, "this file is absent", harm, advice, fixable=can_fix)


RULE = Rule("there is no tokenizer.json", "advice", find, portable_fix.fix, asks=True, order=71)
