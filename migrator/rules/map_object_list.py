"""5.x no longer turns the objects in the map's list into tokens."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.loaders.arguments import declarations
from migrator.loaders.faults import Cause
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject


def find(subject: Subject) -> Iterator[Problem]:
    advice = "Run `tokmig migrate`, after which loaders leave the map unread"
    if subject.has_decoder or names.MAP not in subject.folder:
        return
    in_map = any(isinstance(item, dict) for item in declarations(subject.folder, names.MAP).get(names.LIST) or ())
    for fault, loaders in subject.faults(Cause.MAP_OBJECTS, Cause.UNTYPED_OBJECT):
        if fault.cause is Cause.MAP_OBJECTS or (in_map and fault.key == names.LIST):
            evidence = fault.text if fault.cause is Cause.MAP_OBJECTS else f"`{names.LIST}` holds objects"
            harm = f"transformers {loaders} cannot load it"
            yield Problem(names.MAP, evidence, harm, advice, fixable=isinstance(subject.migration, Folder))


RULE = Rule("the map lists objects, and no decoder keeps 5.x from reading them", "error", find, Subject.migrated)
