"""A class can refuse a tokenizer.json that is sound in itself, and AutoTokenizer reads config.json on its way."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.readers.failures import Cause
from migrator.readers.transformers.versions import SLOW
from migrator.results import Severity
from migrator.rules.support import portable_fix
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule

_ADVICE = {
    Cause.WRONG_PIPELINE: f"{portable_fix.ADVICE}, which names a class that can",
    Cause.MODEL_CONFIG: f"Correct {names.MODEL_CONFIG}, or load the tokenizer by its own class, not by AutoTokenizer",
    Cause.MISNUMBERED: f"{portable_fix.ADVICE} with `--prefer 5`, which writes a tokenizer.json",
}


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for failure, loaders in checked.failures(*_ADVICE):
        severity: Severity = "warning" if loaders == SLOW.name else "error"
        can_fix = failure.cause is Cause.WRONG_PIPELINE and bool(checked.readings.working)
        yield Problem(
            failure.file,
            failure.text,
            f"transformers {loaders} cannot load it",
            _ADVICE[failure.cause],
            severity,
            can_fix,
        )


RULE = Rule(
    "a transformers version raises on the pipeline for this class, or on config.json",
    "error",
    find,
    portable_fix.fix,
    order=31,
)
