"""`truncation=True` cuts at `model_max_length`, and transformers never takes that from the model."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.results import Severity
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import ANY_FOLDER, Kind
from migrator.rules.support.rule import Fix, Problem, Rule, with_settings
from migrator.wording import counted

_KEY = "model_max_length"
# Above this, transformers takes the value for its own placeholder.
_PLACEHOLDER = 10**20


def _stated(checked: CheckedFolder) -> float:
    value = checked.reading.settings.get(_KEY)
    return value if isinstance(value, int | float) else _PLACEHOLDER


def find(checked: CheckedFolder) -> Iterator[Problem]:
    limit = model_facts.length_limit(checked.folder)
    if limit is None:
        return
    stated, positions = _stated(checked), model_facts.position_limit(checked.folder)
    takes = f"the model takes {counted(limit.tokens, 'token')} ({limit.source})"
    advice = f"Set it to {limit.tokens}"
    if stated >= _PLACEHOLDER:
        harm = "`truncation=True` cuts nothing, and code that passes the placeholder on overflows"
        if not limit.is_certain:
            takes = f"{limit.source} is {limit.tokens:,}"
            advice = "Set it to the model's real limit, which scaled positions or its own code may make another"
        severity: Severity = "warning" if limit.is_hard else "advice"
        yield Problem(names.CONFIG, f"`{_KEY}` is unset, though {takes}", harm, advice, severity, limit.is_certain)
    elif positions and positions.is_hard and stated > positions.tokens:
        harm = "A long text makes the model raise, even with `truncation=True`"
        yield Problem(names.CONFIG, f"`{_KEY}` is {stated:,}, but {takes}", harm, advice)


def fix(checked: CheckedFolder) -> Fix:
    limit = model_facts.length_limit(checked.folder)
    assert limit
    return with_settings(checked, {_KEY: limit.tokens})


RULE = Rule(
    "`model_max_length` is unset or too large, and another file states the limit",
    "warning",
    find,
    fix,
    order=76,
    concerns=ANY_FOLDER - {Kind.SPEECH},
)
