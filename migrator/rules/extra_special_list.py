"""5.x saves the special list as `extra_special_tokens`, a key that 4.57 takes for a mapping of roles."""

from collections.abc import Iterator

from migrator.edits.migrate import repairs
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.transformers.versions import LOADERS
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name in checked.declaring_files:
        if isinstance(checked.folder.json(name).get(names.EXTRA), list):
            harm = "transformers 4.57 raises AttributeError, and 4.44 ignores those tokens"
            yield Problem(name, f"`{names.EXTRA}` is a list", harm, f"Rename it to `{names.LIST}`")


def fix(checked: CheckedFolder) -> Folder:
    if not isinstance(checked.config.get(names.EXTRA), list):
        return checked.migrated()
    return checked.with_config(repairs.renamed_list(checked.config))


# 4.44 gains the tokens that it ignored, and 5.0 those that an empty list hid.
_GAINING = [
    one for one in LOADERS if not one.has_own_roles or (one.generation == 5 and not one.separates_list_from_roles)
]
RULE = Rule(
    "`extra_special_tokens` is a list",
    "error",
    find,
    fix,
    changes=("id", "list", "flags"),
    changes_for=_GAINING,
    order=16,
)
