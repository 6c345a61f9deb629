"""A SentencePiece model may ask for no space before a text. The Python class obeys, and most conversions do not."""

from collections.abc import Iterator

from migrator.readers.encoder import encoder_for
from migrator.readers.transformers.pieces import PieceVocabulary
from migrator.readers.transformers.versions import REFERENCES, SLOW
from migrator.results import Example
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule

_TEXT = "hello world"


def find(checked: CheckedFolder) -> Iterator[Problem]:
    slow, fast = (checked.readings.working.get(loader) for loader in (SLOW, REFERENCES[SLOW.generation]))
    if not (slow and fast and slow.verified and isinstance(pieces := slow.vocabulary, PieceVocabulary)):
        return
    # Without `legacy`, the Python class adds that space itself.
    if slow.in_rust or pieces.model.options["add_dummy_prefix"] or slow.settings.get("legacy") is False:
        return
    if (encoder := encoder_for(fast)) is None or (ids := encoder.encode(_TEXT)) is None:
        return
    from sentencepiece import SentencePieceProcessor

    split = SentencePieceProcessor(model_proto=pieces.file.data).encode(_TEXT, out_type=str)
    if all(piece in pieces.ids for piece in split):
        in_python = [*slow.automatic_ids.before, *(pieces.ids[piece] for piece in split), *slow.automatic_ids.after]
        if in_python != ids:
            evidence = "this model puts no space before a text, but the fast tokenizer does"
            harm = "`use_fast=False` gives a text's first word other ids"
            advice = "If the model was trained with this file, set `add_prefix_space` to false"
            example = Example(_TEXT, {fast.reader: ids, slow.reader: in_python})
            yield Problem(pieces.file.name, evidence, harm, advice, example=example)


RULE = Rule("the Python class and the fast one split a text's first word differently", "warning", find, order=73)
