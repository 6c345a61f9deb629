"""Each reader builds its own pipeline from the same files, so their ids are compared by encoding with each."""

from collections.abc import Iterator

from migrator.compare.portability import verdict_of
from migrator.compare.trial import Disagreement
from migrator.formats import names
from migrator.results import Example
from migrator.rules.support import portable_fix
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some


def _problem(alike: list[Disagreement], reference: str, can_fix: bool) -> Problem:
    """One finding for the readers that differ from the reference in the same way."""
    first = alike[0]
    readers = some(f"{one.reader} alone" if one.reader == names.TOKENIZER else one.reader for one in alike)
    evidence = f"against transformers {reference}, {'each of ' if len(alike) > 1 else ''}{readers} {first.detail}"
    if first.kind == "unknown":
        advice = "Compare them on texts of your own"
        return Problem(
            names.CONFIG, evidence, "The folder is not shown to be portable", advice, "advice", fixable=False
        )
    ids = {reader: found for one in alike if one.example for reader, found in one.example.ids.items()}
    harm = (
        "The same ids decode to different text"
        if first.kind == "text"
        else "A model that was trained with one gets other input from the other"
    )
    advice = (
        f"{portable_fix.ADVICE}, which keeps what {reference} does" if can_fix else "Train and serve with the same one"
    )
    return Problem(
        names.CONFIG,
        evidence,
        harm,
        advice,
        fixable=can_fix,
        example=first.example and Example(first.example.text, ids),
    )


def find(checked: CheckedFolder) -> Iterator[Problem]:
    verdict = verdict_of(checked.folder)
    if verdict.reference is None:
        return
    groups: dict[str, list[Disagreement]] = {}
    for one in verdict.disagreements:
        if one.kind != "fails":  # which another rule reports, by its cause
            groups.setdefault(one.detail, []).append(one)
    can_fix = bool(groups) and portable_fix.may_help(checked)
    yield from (_problem(alike, verdict.reference, can_fix) for alike in groups.values())


RULE = Rule(
    "two readers give other ids, decoded text, role ids or length",
    "warning",
    find,
    portable_fix.fix,
    asks=True,
    order=50,
)
