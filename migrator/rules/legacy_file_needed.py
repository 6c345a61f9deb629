"""5.x no longer saves the legacy files, and some consumers read nothing else."""

from collections.abc import Iterator

from migrator.edits import declaring
from migrator.edits.special_flag import with_decoder
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.kinds import MAY_GENERATE
from migrator.rules.rule import Problem, Rule


def _readers(checked: CheckedFolder) -> dict[str, str]:
    """For each legacy file, who would read it beside what else the folder holds."""
    folder = checked.folder
    if names.SENTENCEPIECE in folder and checked.kind in MAY_GENERATE:
        harm = f"Ollama reads it beside {names.SENTENCEPIECE}, and misses tokens without it"
        return {names.MAP: harm, names.ADDED: harm}
    if any(other == "onnx" or other.endswith((".onnx", ".pte")) for other in folder.others):
        return {names.MAP: "fastembed and ExecuTorch read it beside an exported model"}
    return {}


def _needed(checked: CheckedFolder) -> dict[str, Json]:
    folder = checked.folder
    absent = [name for name in _readers(checked) if name not in folder]
    if not absent or not checked.reading.knows_vocabulary:
        return {}
    files = declaring.legacy_files(checked.tokenizer, checked.tokenizer.tokens)
    if not (checked.knows_class or checked.pinned.issuperset(files[names.ADDED])):
        files[names.ADDED] = {}  # its ids would be a guess
    if names.SENTENCEPIECE in folder and names.LIST not in files[names.MAP]:
        files[names.MAP] = {}  # Ollama takes only the list from it
    return {name: files[name] for name in absent if files[name]}


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name in _needed(checked):
        yield Problem(name, "this file is absent", _readers(checked)[name], "Write it from the config")


def fix(checked: CheckedFolder) -> Folder:
    folder = with_decoder(checked.folder)
    for name, value in _needed(checked).items():
        folder = folder.with_json(name, value)
    return folder


RULE = Rule("a known consumer needs a legacy file that is absent", "warning", find, fix, asks=True, order=70)
