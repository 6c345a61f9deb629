"""What a rule is made of."""

import re
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from migrator.compare.proof import Allow, Aspect
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.readers.transformers.versions import LOADERS, Loader
from migrator.results import Example, FixMode, Severity
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import ANY_FOLDER, Kind


class Problem(NamedTuple):
    """`evidence` is what the files say, `harm` who is hurt, and `advice` the fix. `severity` overrides the rule's."""

    file: str
    evidence: str
    harm: str
    advice: str
    severity: Severity | None = None
    fixable: bool = True
    example: Example | None = None


def evidence_of(error: TokmigError) -> str:
    """An error's cause with its line, for a finding that names the file already."""
    line = re.search(r":(\d+)(:\d+)?$", error.place)
    return f"line {line[1]}: {error.cause}" if line else error.cause


class Fix(NamedTuple):
    """A fixed folder, with exactly what the fix may change, and what the user should know that no proof shows."""

    folder: Folder
    allowed: Collection[Allow] = ()
    notes: Collection[str] = ()


def with_settings(checked: CheckedFolder, settings: Json) -> Fix:
    """The fix that writes these keys into the config, and may change nothing else."""
    return Fix(checked.folder.with_json(names.CONFIG, checked.config | settings), [Allow(["setting"], rows=settings)])


class Rule(NamedTuple):
    """A fix may change the aspects in `changes` for the loaders in `changes_for`, and what its `Fix` allows."""

    summary: str
    severity: Severity
    find: Callable[[CheckedFolder], Iterable[Problem]]
    fix: Callable[[CheckedFolder], Folder | Fix] | None = None
    # The fix is a matter of judgement, and runs only when the rule is named with `--select`.
    asks: bool = False
    changes: Collection[Aspect] = ()
    changes_for: Collection[Loader] = LOADERS
    # Fixes run in this order: first those that let a loader read the folder, then the migration, then the rest.
    order: int = 50
    concerns: Collection[Kind] = ANY_FOLDER

    @property
    def fix_mode(self) -> FixMode:
        return "no" if self.fix is None else "ask" if self.asks else "yes"
