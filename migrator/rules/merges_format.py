"""`tokenizers` 0.20 began to save merges as pairs, which earlier releases cannot parse."""

from collections.abc import Iterator

from migrator.files import jsontext, names
from migrator.files.folder import Folder
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject


def find(subject: Subject) -> Iterator[Problem]:
    file = subject.tokenizer_json
    if file and file.merges_are_pairs and not file.is_new_format:
        harm = "transformers 4.44 and older converters cannot read them"
        fixable = all(merge.count(" ") == 1 for merge in file.merges)
        advice = "Write them as strings" if fixable else "Some hold a space, so they cannot be strings"
        yield Problem(names.TOKENIZER, "merges are written as pairs", harm, advice, fixable=fixable)


def fix(subject: Subject) -> Folder:
    file = subject.tokenizer_json
    assert file
    merges = jsontext.dump(file.merges).rstrip().replace(b"\n", b"\n    ")
    return subject.folder.with_changes({names.TOKENIZER: file.rewritten({}, merges=merges)})


RULE = Rule("merges are pairs, which 4.44 cannot read", "advice", find, fix, asks=True)
