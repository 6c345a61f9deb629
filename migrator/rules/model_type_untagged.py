"""`tokenizers` works out an untagged model from its fields. Readers in other languages go by the tag."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.tokenizer_json
    if file and "type" not in file.document["model"]:
        implied = file.model_type
        evidence, advice = "`model` has no `type`", f"Write `{implied}`"
        if implied == "BPE":
            harm = "transformers.js 3 can skip the merges and give wrong ids, and `gguf`'s vocabulary readers raise"
            yield Problem(names.TOKENIZER, evidence, harm, advice)
        else:
            yield Problem(names.TOKENIZER, evidence, "Readers in other languages have to guess it", advice, "advice")


def fix(checked: CheckedFolder) -> Folder:
    file = checked.tokenizer_json
    assert file
    return file.in_folder(checked.folder, {"model": {"type": file.model_type} | file.document["model"]})


RULE = Rule("tokenizer.json does not say which kind of model it holds", "warning", find, fix, order=29)
