"""5.x no longer saves the legacy files, and some consumers read nothing else."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.files.jsontext import Json
from migrator.migration.prune import consumer_of
from migrator.release import declaring
from migrator.release.reflagging import with_decoder
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject


def _needed(subject: Subject) -> dict[str, Json]:
    folder = subject.folder
    absent = [name for name in (names.MAP, names.ADDED) if name not in folder and consumer_of(name, folder)]
    if not absent or not subject.reading.knows_vocabulary:
        return {}
    files = declaring.legacy_files(subject.tokenizer, subject.tokenizer.tokens)
    if names.SENTENCEPIECE in folder and names.LIST not in files[names.MAP]:
        files[names.MAP] = {}  # Ollama takes only the list from it
    if any(name in folder for name in ("spiece.model", "sentencepiece.bpe.model")):
        files[names.ADDED] = {}  # the class itself adds what lies past such a model
    return {name: files[name] for name in absent if files[name]}


def find(subject: Subject) -> Iterator[Problem]:
    for name in _needed(subject):
        harm = f"{consumer_of(name, subject.folder)}, and misses tokens without it"
        yield Problem(name, "this file is absent", harm, "Write it from the config")


def fix(subject: Subject) -> Folder:
    folder = with_decoder(subject.folder)
    for name, value in _needed(subject).items():
        folder = folder.with_json(name, value)
    return folder


RULE = Rule("a known consumer needs a legacy file that is absent", "warning", find, fix, asks=True)
