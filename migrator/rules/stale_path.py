"""Old releases saved the paths of the machine that they ran on, and 4.x and 5.0 still open some of them."""

from collections.abc import Iterator

from migrator.files import names
from migrator.files.folder import Folder
from migrator.loaders.faults import Cause
from migrator.loaders.releases import V5_0
from migrator.migration import repairs
from migrator.rules.rule import Problem, Rule
from migrator.rules.subject import Subject
from migrator.wording import quoted


def _stale(subject: Subject) -> Iterator[tuple[str, str, str | None]]:
    """(file, key, the loaders that open it)."""
    opened = {fault.key: loaders for fault, loaders in subject.faults(Cause.DEAD_PATH)}
    present = {*subject.folder.files, *subject.folder.others}
    for name in subject.declaring_files:
        for key, value in subject.folder.json(name).items():
            if key.endswith("_file") and (key in opened or (isinstance(value, str) and value not in present)):
                # Another fault may stop a loader before it gets this far.
                hidden = "4.x" if key == "tokenizer_file" and names.TOKENIZER in subject.folder else None
                yield name, key, opened.get(key, hidden)


def find(subject: Subject) -> Iterator[Problem]:
    for name, key, loaders in _stale(subject):
        value = subject.folder.json(name)[key]
        meaning = "a path from the working directory" if str(value) in subject.folder else "not a file of this folder"
        evidence = f"`{key}` is {'null' if value is None else quoted(str(value))}, {meaning}"
        harm = (
            f"transformers {loaders} go by it and fail"
            if loaders
            else "No loader opens it, but it shows a private path"
        )
        yield Problem(name, evidence, harm, "Remove the key", None if loaders else "warning")


def fix(subject: Subject) -> Folder:
    folder = subject.folder
    for name, key, _ in _stale(subject):
        folder = folder.with_json(name, repairs.without(folder.json(name), key))
    return folder


# Given a dead path, 5.0 may load with no vocabulary.
RULE = Rule(
    "a `*_file` key points outside the folder or at nothing",
    "error",
    find,
    fix,
    changes=("source", "vocabulary", "id", "role", "frame", "pipeline"),
    changes_for=(V5_0,),
)
