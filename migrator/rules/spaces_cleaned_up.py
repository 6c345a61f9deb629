"""The clean-up undoes the spaces that WordPiece puts before punctuation. Elsewhere it removes spaces that are real."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule, with_settings

_KEY = "clean_up_tokenization_spaces"


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if checked.config.get(_KEY) is True and model_facts.is_decoder_only(checked.folder):
        pipeline = checked.reading.pipeline
        if pipeline and pipeline.has_step("decoder", "ByteLevel", "ByteFallback"):
            harm = "transformers 4 decodes `a != b` as `a!= b`, which corrupts generated code and streamed text"
            yield Problem(
                names.CONFIG, f"`{_KEY}` is true, though this vocabulary keeps spaces", harm, "Set it to false"
            )


def fix(checked: CheckedFolder) -> Fix:
    return with_settings(checked, {_KEY: False})


RULE = Rule(
    "decoding removes spaces that the model wrote", "advice", find, fix, asks=True, order=82, concerns=[Kind.GENERATOR]
)
