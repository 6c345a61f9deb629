"""5.x saves the special list as `extra_special_tokens`, a key that 4.57 takes for a mapping of roles."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.loaders.releases import V4_44, V5_0
from migrator.migration import repairs
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject


def find(subject: Subject) -> Iterator[Problem]:
    for name in subject.declaring_files:
        if isinstance(subject.folder.json(name).get(names.EXTRA), list):
            harm = "transformers 4.57 raises AttributeError, and 4.44 ignores those tokens"
            yield Problem(name, f"`{names.EXTRA}` is a list", harm, f"Rename it to `{names.LIST}`")


def fix(subject: Subject) -> Folder:
    if not isinstance(subject.config.get(names.EXTRA), list):
        return subject.migrated()
    return subject.with_config(repairs.renamed_list(subject.config))


# 4.44 gains the tokens that it ignored, and 5.0 those that an empty list hid.
RULE = Rule(
    "`extra_special_tokens` is a list", "error", find, fix, changes=("id", "list", "flags"), changes_for=(V4_44, V5_0)
)
