"""Rows with no token are usual where a table is padded to a round size. Otherwise tokens were lost on the way."""

from collections.abc import Iterator

from migrator.formats import model_configs, names
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import counted

_ROUND = 8
_MOST_PADDING = 0.1


def find(checked: CheckedFolder) -> Iterator[Problem]:
    folder, reading = checked.folder, checked.reading
    rows = model_configs.embedding_rows(folder)
    # A model of several parts, or with its own code, may have rows for images or sound.
    is_plain = not (
        model_facts.has_own_model_code(folder) or model_configs.text_section(folder.json(names.MODEL_CONFIG))
    )
    if rows is None or not (is_plain and checked.knows_class):
        return
    length = max(reading.vocabulary.size, max(reading.ids.values(), default=0) + 1)
    if length < rows and (rows % _ROUND or rows - length > _MOST_PADDING * rows):
        evidence = f"`vocab_size` is {rows:,}, but the tokenizer has only {counted(length, 'token')}"
        harm = "If this is another model's tokenizer, or a file of added tokens was left behind, texts get wrong ids"
        yield Problem(
            names.MODEL_CONFIG, evidence, harm, "Compare it with the tokenizer used in training, by `tokmig verify`"
        )


RULE = Rule(
    "the model has more rows than tokens, and padding does not explain it",
    "advice",
    find,
    order=57,
    concerns=[Kind.GENERATOR, Kind.ENCODER],
)
