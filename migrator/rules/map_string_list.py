"""Beside tokenizer.model, Ollama's converter takes every item of the map's list for an object."""

from collections.abc import Iterator

from migrator.edits.special_flag import with_decoder
from migrator.formats import names, spelling
from migrator.formats.folder import Folder
from migrator.model import Token
from migrator.readers.transformers.arguments import declarations
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import some_tokens


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if names.SENTENCEPIECE not in checked.folder:
        return
    listed = declarations(checked.folder, names.MAP).get(names.LIST) or ()
    if texts := [item for item in listed if isinstance(item, str)]:
        evidence = f"`{names.LIST}` has {some_tokens(texts)} as plain text, beside {names.SENTENCEPIECE}"
        harm = "`ollama create` crashes the server, and makes no model"
        yield Problem(names.MAP, evidence, harm, f"Write objects, once the config has `{names.DECODER}`")


def fix(checked: CheckedFolder) -> Folder:
    """Without a decoder, transformers 5 would read the map, and raise on the objects."""
    folder = with_decoder(checked.folder)
    tokens = {token.content: token for token in checked.reading.table.values()}
    legacy_map = folder.json(names.MAP)
    listed = [
        spelling.as_map_object(tokens.get(item, Token(item))) if isinstance(item, str) else item
        for item in legacy_map[names.LIST]
    ]
    return folder.with_json(names.MAP, legacy_map | {names.LIST: listed})


RULE = Rule(
    "the map lists strings beside tokenizer.model, on which Ollama crashes",
    "warning",
    find,
    fix,
    order=69,
    concerns=MAY_GENERATE,
)
