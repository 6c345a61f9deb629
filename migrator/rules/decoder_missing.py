"""Without a complete decoder, each loader works the ids and flags out in its own way."""

from collections.abc import Iterator

from migrator.errors import FileError, TokmigError
from migrator.formats import names
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    after, harm = checked.migration, "Tools that read only the config miss ids, flags or roles"
    absent = f"there is no `{names.DECODER}`"
    if isinstance(after, FileError):
        raise after
    if isinstance(after, TokmigError):
        if not checked.has_decoder:
            advice = f"`tokmig migrate` cannot do it alone. {after.hint or 'Run it to see why'}"
            yield Problem(names.CONFIG, absent, harm, advice, fixable=False)
    elif after.config != checked.config:
        evidence = "the config is not fully unified" if checked.has_decoder else absent
        yield Problem(names.CONFIG, evidence, harm, "Run `tokmig migrate`")


RULE = Rule("`migrate` has work to do", "advice", find, CheckedFolder.migrated, order=30)
