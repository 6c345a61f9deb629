"""A marker that is no token reaches the model as a handful of ordinary pieces."""

import re
from collections.abc import Iterator

from migrator.readers.transformers import classes
from migrator.rules.checked_chat import chat_of
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.templating.token_text import any_of
from migrator.wording import some_tokens

# Plain tags such as [INST] and <tools> are often meant as text.
_LOOKS_SPECIAL = re.compile(r"<[|｜][^\s<>]{1,60}[|｜]>|<(?:start|begin|end)_of_\w{1,40}>")


def find(checked: CheckedFolder) -> Iterator[Problem]:
    chat = chat_of(checked)
    if chat.template is None or classes.has_own_code(checked.folder):
        return
    if checked.reading.lacks_vocabulary and not checked.has_decoder:
        return
    rest = any_of(chat.markers).sub(" ", "\n".join(chat.rendered))
    if unknown := list(dict.fromkeys(_LOOKS_SPECIAL.findall(rest))):
        evidence = f"the chat template prints {some_tokens(unknown)}, and the tokenizer has no such added token"
        harm = "Every loader splits that into ordinary pieces"
        yield Problem(chat.template[0], evidence, harm, "Correct the template, or add the token")


RULE = Rule("the template prints a marker that looks special but is no token", "error", find, order=40)
