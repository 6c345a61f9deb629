"""A line of vocab.txt is an id. Of two equal lines loaders keep the later, and a save writes only what they kept."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.vocabulary import LineVocabulary
from migrator.readers.transformers.versions import SLOW
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import counted, quoted


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.folder.files.get(names.VOCAB_TXT)
    if file is None or file.is_pointer or not checked.knows_class:
        return
    slow = checked.readings.working.get(SLOW)
    if slow and names.VOCAB_TXT in slow.cls.files.values() and (repeated := file.parsed(LineVocabulary).shadowed):
        token_id, text = next(iter(repeated.items()))
        more = f" ({counted(len(repeated), 'such line')})" if len(repeated) > 1 else ""
        evidence = f"{quoted(text)}, which is id {token_id}, comes again further down{more}"
        harm = "`save_pretrained` drops the first, and every later id in the saved vocab.txt shifts"
        yield Problem(
            names.VOCAB_TXT, evidence, harm, "Replace the first with a name such as `[unused]`, and delete no line"
        )


RULE = Rule("vocab.txt has a line twice", "warning", find, order=37)
