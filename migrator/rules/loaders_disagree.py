"""The two generations differ in class defaults, and in how they merge the legacy files."""

from collections.abc import Iterator

from migrator.compare.readings import unequal
from migrator.formats import names
from migrator.readers.transformers.versions import (
    DEFAULT_LOADERS,
    REFERENCES,
)
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    working = checked.readings.working
    old, new = (
        next((working[one] for one in reversed(DEFAULT_LOADERS) if one.generation == g and one in working), None)
        for g in REFERENCES
    )
    if not (old and new):
        return
    rows = unequal(old, new, with_vocabulary=False)
    if differences := rows.without(set(rows.old) - {"role", "id", "flags"}).differences():
        told = [f"{d.subject}: {d.old} in {old.loader.name}, {d.new} in {new.loader.name}" for d in differences[:2]]
        more = f"; and {len(differences) - 2} more" if len(differences) > 2 else ""
        harm = "A model trained with one may get other input from the other"
        advice = "Train and serve with the same one. A release that adds or renames a token reads alike in both"
        yield Problem(names.CONFIG, "; ".join(told) + more, harm, advice)


RULE = Rule("4.x and 5.x read roles, ids or flags differently", "warning", find, order=50)
