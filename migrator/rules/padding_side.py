"""A decoder continues from the last position, and a BERT is read at the first, so each has one right side to pad."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule, with_settings

_KEY = "padding_side"


def find(checked: CheckedFolder) -> Iterator[Problem]:
    side = checked.reading.settings.get(_KEY)
    if side == "left" and checked.kind is Kind.ENCODER and model_facts.has_position_table(checked.folder):
        harm = "The shorter texts of a batch get other scores and embeddings than they get alone"
        yield Problem(
            names.CONFIG, f"`{_KEY}` is left, for a model that is read at its first token", harm, "Set it to right"
        )
    # Most classes pad on the right by default. Only a stated side is likely to be left over from training.
    elif checked.config.get(_KEY) == "right" and model_facts.is_decoder_only(checked.folder):
        harm = "That suits training, but in a batch `generate` continues the shorter prompts from a pad token"
        yield Problem(names.CONFIG, f"`{_KEY}` is right", harm, "Set it to left for serving", "advice")


def fix(checked: CheckedFolder) -> Fix:
    return with_settings(checked, {_KEY: "right" if checked.kind is Kind.ENCODER else "left"})


RULE = Rule("batches are padded on the side that the model reads", "warning", find, fix, asks=True, order=80)
