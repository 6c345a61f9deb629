"""Before 4.34, transformers demands that added_tokens.json carries on where the vocabulary ends."""

from collections.abc import Iterator

from migrator.edits.special_flag import with_decoder
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some_tokens


def _repeated(checked: CheckedFolder) -> list[str]:
    if names.ADDED not in checked.folder or not checked.knows_class:
        return []
    vocabulary = checked.tokenizer.plain_reading.vocabulary
    return [text for text in checked.folder.json(names.ADDED) if vocabulary.id_of(text) is not None]


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if repeated := _repeated(checked):
        evidence, advice = f"the vocabulary already has {some_tokens(repeated)}", "Remove it here"
        if names.VOCAB_JSON in checked.folder:
            yield Problem(names.ADDED, evidence, "transformers before 4.34 and gguf's BPE reader raise on it", advice)
        else:
            yield Problem(names.ADDED, evidence, "transformers before 4.34 raises on it", advice, "advice")


def fix(checked: CheckedFolder) -> Folder:
    repeated = set(_repeated(checked))
    kept = {text: token_id for text, token_id in checked.folder.json(names.ADDED).items() if text not in repeated}
    return with_decoder(checked.folder).with_json(names.ADDED, kept)


RULE = Rule("added_tokens.json repeats a vocabulary token", "warning", find, fix, order=66)
