"""A marker that is no token reaches the model as a handful of ordinary pieces."""

import re
from collections.abc import Iterator

from migrator.loaders import classes
from migrator.release.template_text import any_of
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject
from migrator.wording import some_tokens

# Plain tags such as [INST] and <tools> are often meant as text.
_LOOKS_SPECIAL = re.compile(r"<[|｜][^\s<>]{1,60}[|｜]>|<(?:start|begin|end)_of_\w{1,40}>")


def find(subject: Subject) -> Iterator[Problem]:
    if subject.template is None or classes.has_own_code(subject.folder):
        return
    if subject.reading.lacks_vocabulary and not subject.has_decoder:
        return
    rest = any_of(subject.markers).sub(" ", "\n".join(subject.rendered))
    if unknown := list(dict.fromkeys(_LOOKS_SPECIAL.findall(rest))):
        evidence = f"the chat template prints {some_tokens(unknown)}, and the tokenizer has no such added token"
        harm = "Every loader splits that into ordinary pieces"
        yield Problem(subject.template[0], evidence, harm, "Correct the template, or add the token")


RULE = Rule("the template prints a marker that looks special but is no token", "error", find)
