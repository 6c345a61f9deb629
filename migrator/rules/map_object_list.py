"""5.x no longer turns the objects in the map's list into tokens."""

from collections.abc import Iterator

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.failures import Cause
from migrator.readers.transformers.arguments import declarations
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if checked.has_decoder or names.MAP not in checked.folder:
        return
    in_map = any(isinstance(item, dict) for item in declarations(checked.folder, names.MAP).get(names.LIST) or ())
    for failure, loaders in checked.failures(Cause.MAP_OBJECTS, Cause.UNTYPED_OBJECT):
        if failure.cause is Cause.MAP_OBJECTS or (in_map and failure.key == names.LIST):
            evidence = failure.text if failure.cause is Cause.MAP_OBJECTS else f"`{names.LIST}` holds objects"
            harm = f"transformers {loaders} cannot load it"
            # Where the loaders disagree, plain `migrate` writes no decoder.
            fixable = isinstance(checked.migration, Folder) and names.DECODER in checked.migration.config
            advice = f"Run `tokmig migrate{'' if fixable else ' --portable'}`, after which loaders leave the map unread"
            yield Problem(names.MAP, evidence, harm, advice, fixable=fixable)


RULE = Rule(
    "the map lists objects, and no decoder keeps 5.x from reading them", "error", find, CheckedFolder.migrated, order=26
)
