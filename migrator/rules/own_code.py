"""`auto_map` names a tokenizer class in the repository's own Python files, which tokmig never runs."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.readers.failures import Cause
from migrator.readers.transformers import classes
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted, some


def _modules(checked: CheckedFolder) -> list[str]:
    """The files of this folder that `auto_map` names. A name with `--` in it is in another repository."""
    stated = classes.own_classes(checked.folder)
    references = stated if isinstance(stated, list) else [stated]
    local = (name for name in references if isinstance(name, str) and "--" not in name)
    return list(dict.fromkeys(f"{name.rpartition('.')[0]}.py" for name in local))


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder = checked.folder
    if not classes.has_own_code(folder):
        return
    evidence = "the tokenizer is the repository's own code"
    if absent := [name for name in _modules(checked) if name not in folder and name not in folder.others]:
        evidence += f", and {some(map(quoted, absent))} is not in the folder"
        yield Problem(
            names.CONFIG, evidence, "Loading with `trust_remote_code=True` fails", "Copy it from the base model"
        )
    elif refusing := some(loaders for _, loaders in checked.failures(Cause.OWN_CODE)):
        harm = f"transformers {refusing} load it only with `trust_remote_code=True`, and other readers not at all"
        yield Problem(
            names.CONFIG, evidence, harm, "Read the code before you trust it; tokmig checked only what the files state"
        )
    else:
        harm = "With `trust_remote_code=True`, it may give other ids than the built-in class that was checked here"
        yield Problem(names.CONFIG, evidence, harm, "Remove `auto_map` if the built-in class will do", "advice")


RULE = Rule("the folder needs its own code to load", "warning", find, order=19)
