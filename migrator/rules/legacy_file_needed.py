"""5.x no longer saves the legacy files, and some consumers read nothing else."""

from collections.abc import Iterator

from migrator.edits import declaring
from migrator.edits.migrate.prune import consumer_of
from migrator.edits.special_flag import with_decoder
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule


def _needed(checked: CheckedFolder) -> dict[str, Json]:
    folder = checked.folder
    absent = [name for name in (names.MAP, names.ADDED) if name not in folder and consumer_of(name, folder)]
    if not absent or not checked.reading.knows_vocabulary:
        return {}
    files = declaring.legacy_files(checked.tokenizer, checked.tokenizer.tokens)
    if names.SENTENCEPIECE in folder and names.LIST not in files[names.MAP]:
        files[names.MAP] = {}  # Ollama takes only the list from it
    if any(name in folder for name in ("spiece.model", "sentencepiece.bpe.model")):
        files[names.ADDED] = {}  # the class itself adds what lies past such a model
    return {name: files[name] for name in absent if files[name]}


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name in _needed(checked):
        harm = f"{consumer_of(name, checked.folder)}, and misses tokens without it"
        yield Problem(name, "this file is absent", harm, "Write it from the config")


def fix(checked: CheckedFolder) -> Folder:
    folder = with_decoder(checked.folder)
    for name, value in _needed(checked).items():
        folder = folder.with_json(name, value)
    return folder


RULE = Rule("a known consumer needs a legacy file that is absent", "warning", find, fix, asks=True, order=70)
