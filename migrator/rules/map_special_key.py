"""Several transformers versions pass `special=True` along with a map object's own keys, and raise on the duplicate."""

from collections.abc import Iterator

from migrator.edits.migrate import repairs
from migrator.formats import config_tokens, names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some_tokens


def find(checked: CheckedFolder) -> Iterator[Problem]:
    objects = (token for token in config_tokens.spelt_tokens(checked.folder.json(names.MAP)) if isinstance(token, dict))
    if texts := [str(token.get("content")) for token in objects if "special" in token]:
        harm = "Some transformers versions raise TypeError on it when they read the map"
        yield Problem(names.MAP, f"the object for {some_tokens(texts)} has a `special` key", harm, "Remove the key")


def fix(checked: CheckedFolder) -> Folder:
    legacy_map = checked.folder.json(names.MAP)
    plain = config_tokens.respelt(legacy_map, lambda t: repairs.without(t, "special") if isinstance(t, dict) else t)
    return checked.folder.with_json(names.MAP, plain)


RULE = Rule("an object in the map has a `special` key", "warning", find, fix, order=24)
