"""Before 4.34, transformers demands that added_tokens.json carries on where the vocabulary ends."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.release.reflagging import with_decoder
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject
from migrator.wording import some_tokens


def _repeated(subject: Subject) -> list[str]:
    if names.ADDED not in subject.folder or not subject.reading.knows_vocabulary:
        return []
    vocabulary = subject.tokenizer.plain_reading.vocabulary
    return [text for text in subject.folder.json(names.ADDED) if vocabulary.id_of(text) is not None]


def find(subject: Subject) -> Iterator[Problem]:
    if repeated := _repeated(subject):
        harm = "transformers before 4.34 and gguf's SentencePiece reader raise on it"
        yield Problem(names.ADDED, f"the vocabulary already has {some_tokens(repeated)}", harm, "Remove it here")


def fix(subject: Subject) -> Folder:
    repeated = set(_repeated(subject))
    kept = {text: token_id for text, token_id in subject.folder.json(names.ADDED).items() if text not in repeated}
    return with_decoder(subject.folder).with_json(names.ADDED, kept)


RULE = Rule("added_tokens.json repeats a vocabulary token", "warning", find, fix)
