"""Old transformers versions saved the paths of the machine that they ran on, and some are still opened."""

from collections.abc import Iterator

from migrator.edits.migrate import repairs
from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.readers.failures import Cause
from migrator.readers.transformers.versions import LOADERS
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def _stale(checked: CheckedFolder) -> Iterator[tuple[str, str, str | None]]:
    """(file, key, the loaders that open it)."""
    opened = {failure.key: loaders for failure, loaders in checked.failures(Cause.DEAD_PATH)}
    present = {*checked.folder.files, *checked.folder.others}
    for name in checked.declaring_files:
        for key, value in checked.folder.json(name).items():
            if key.endswith("_file") and (key in opened or (isinstance(value, str) and value not in present)):
                # Another fault may stop a loader before it gets this far.
                hidden = "4.x" if key == "tokenizer_file" and names.TOKENIZER in checked.folder else None
                yield name, key, opened.get(key, hidden)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name, key, loaders in _stale(checked):
        value = checked.folder.json(name)[key]
        meaning = "a path from the working directory" if str(value) in checked.folder else "not a file of this folder"
        evidence = f"`{key}` is {'null' if value is None else quoted(str(value))}, {meaning}"
        harm = (
            f"transformers {loaders} go by it and fail"
            if loaders
            else "No loader opens it, but it shows a private path"
        )
        yield Problem(name, evidence, harm, "Remove the key", None if loaders else "advice")


def fix(checked: CheckedFolder) -> Folder:
    folder = checked.folder
    for name, key, _ in _stale(checked):
        folder = folder.with_json(name, repairs.without(folder.json(name), key))
    return folder


# Given a dead path, 5.0 may load with no vocabulary.
RULE = Rule(
    "a `*_file` key points outside the folder or at nothing",
    "error",
    find,
    fix,
    changes=("source", "vocabulary", "id", "role", "automatic ids", "pipeline"),
    changes_for=[loader for loader in LOADERS if loader.generation == 5 and loader.opens_tokenizer_file],
    order=14,
)
