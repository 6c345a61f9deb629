"""5.x no longer saves the legacy files, and some consumers read nothing else."""

from collections.abc import Iterator

from migrator.edits import declaring
from migrator.edits.special_flag import with_decoder
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.legacy_consumers import Consumer, consumers_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule


def _missed_by(name: str, checked: CheckedFolder) -> list[Consumer]:
    """llama.cpp's converter also takes added tokens from the config, and Ollama runs only models that generate."""
    unharmed = {Consumer.LLAMA_CPP} if checked.kind in MAY_GENERATE else {Consumer.LLAMA_CPP, Consumer.OLLAMA}
    return [consumer for consumer in consumers_of(name, checked.folder) if consumer not in unharmed]


def _needed(checked: CheckedFolder) -> dict[str, Json]:
    folder = checked.folder
    absent = [name for name in (names.MAP, names.ADDED) if name not in folder and _missed_by(name, checked)]
    if not absent or not checked.reading.knows_vocabulary:
        return {}
    files = declaring.legacy_files(checked.tokenizer, checked.tokenizer.tokens)
    if not (checked.knows_class or checked.pinned.issuperset(files[names.ADDED])):
        files[names.ADDED] = {}  # its ids would be a guess
    if _missed_by(names.MAP, checked) == [Consumer.OLLAMA] and names.LIST not in files[names.MAP]:
        files[names.MAP] = {}  # Ollama takes only the list from it
    return {name: files[name] for name in absent if files[name]}


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name in _needed(checked):
        consumer = _missed_by(name, checked)[-1]
        harm = consumer.value + (", and misses tokens without it" if consumer is Consumer.OLLAMA else "")
        yield Problem(name, "this file is absent", harm, "Write it from the config")


def fix(checked: CheckedFolder) -> Folder:
    folder = with_decoder(checked.folder)
    for name, value in _needed(checked).items():
        folder = folder.with_json(name, value)
    return folder


RULE = Rule("a known consumer needs a legacy file that is absent", "warning", find, fix, asks=True, order=70)
