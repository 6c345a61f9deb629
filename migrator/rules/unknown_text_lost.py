"""A character that the vocabulary lacks should become the unknown token, or bytes."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.readers.encoder import encoder_for
from migrator.readers.pipeline import Pipeline
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted

_CHARACTERS = "Z7~é你🙂"


def _has_fallback(checked: CheckedFolder, pipeline: Pipeline) -> bool:
    model, vocabulary = pipeline.model, checked.reading.vocabulary
    if model["type"] == "Unigram":
        return model.get("unk_id", 0) is not None
    if pipeline.has_step("pre_tokenizer", "ByteLevel") and not model.get("unk_token"):
        # A vocabulary that was trained without the whole alphabet lacks the bytes that its corpus did not have.
        return all(vocabulary.id_of(byte) is not None for byte in "Z~ÃðĀ")
    return isinstance(unknown := model.get("unk_token"), str) and vocabulary.id_of(unknown) is not None


def find(checked: CheckedFolder) -> Iterator[Problem]:
    reading = checked.reading
    if not (checked.tokenizer_json and checked.knows_class and reading.pipeline) or checked.load_error:
        return
    if _has_fallback(checked, reading.pipeline) or (encoder := encoder_for(reading)) is None:
        return
    for text in _CHARACTERS:
        ids = encoder.encode(text, add_special_tokens=False)
        if ids is None:
            evidence, harm = "the model's unknown token is not in its vocabulary", f"Encoding {quoted(text)} raises"
            yield Problem(names.TOKENIZER, evidence, harm, "Name a token of the vocabulary in `model`", "error")
            return
        if not encoder.decode(ids, skip_special_tokens=False).strip():
            evidence = "the vocabulary lacks some characters or bytes, and the model has no unknown token"
            advice = "If texts may hold such characters, train it again with an unknown token or all 256 bytes"
            yield Problem(names.TOKENIZER, evidence, f"{quoted(text)} is silently dropped", advice)
            return


RULE = Rule("a character outside the vocabulary is dropped, or makes encoding raise", "warning", find, order=39)
