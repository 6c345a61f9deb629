"""`tokenizers` 0.20 began to save merges as pairs, which earlier versions cannot parse."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.tokenizer_json
    if file and file.merges_are_pairs and not file.is_new_format:
        harm = "transformers 4.44 and older converters cannot read them"
        fixable = not any(" " in left + right for left, right in file.vocabulary.merges or ())
        advice = "Write them as strings" if fixable else "Some hold a space, so they cannot be strings"
        yield Problem(names.TOKENIZER, "merges are written as pairs", harm, advice, fixable=fixable)


def fix(checked: CheckedFolder) -> Folder:
    file = checked.tokenizer_json
    assert file
    return file.with_merges(checked.folder, {}, list(map(" ".join, file.vocabulary.merges or ())))


RULE = Rule("merges are pairs, which 4.44 cannot read", "advice", find, fix, asks=True, order=28)
