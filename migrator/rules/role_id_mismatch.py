"""Models and servers take role ids from the model's configs, and never compare them with the tokenizer."""

from collections.abc import Iterator

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.model import STANDARD_ROLES
from migrator.rules.checked_folder import CheckedFolder
from migrator.rules.rule import Problem, Rule
from migrator.wording import quoted


def _mismatches(checked: CheckedFolder) -> Iterator[tuple[str, str, list[int], bool]]:
    """(file, role, the ids that it states, whether the role's id may be written there)."""
    folder, reading = checked.folder, checked.reading
    rows = model_configs.embedding_rows(folder)
    files = {
        names.MODEL_CONFIG: model_configs.text_settings(folder),
        names.GENERATION_CONFIG: folder.json(names.GENERATION_CONFIG),
    }
    for name, settings in files.items():
        for role in STANDARD_ROLES:
            stated = model_configs.as_ids(settings.get(f"{role}_token_id"))
            token_id = reading.role_id(role)
            if stated and token_id is not None and token_id not in stated:
                # config.json belongs to the weights: its padding row and its size are fixed.
                fits = name != names.MODEL_CONFIG or (role != "pad" and (rows is None or token_id < rows))
                yield name, role, stated, fits


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name, role, stated, fits in _mismatches(checked):
        text = checked.reading.roles[role]
        shown = model_configs.stop_value(stated)
        evidence = f"`{role}_token_id` is {shown}, but the {role} token {quoted(text)} is {checked.reading.ids[text]}"
        advice = (
            "Correct whichever is wrong; the fix changes this file"
            if fits
            else "The weights depend on this value, so change it only with them"
        )
        yield Problem(name, evidence, "The model and the tokenizer mean different tokens", advice, fixable=fits)


def fix(checked: CheckedFolder) -> Folder:
    folder, reading = checked.folder, checked.reading
    for name, role, stated, fits in _mismatches(checked):
        token_id = reading.ids[reading.roles[role]]
        # An id that stops generation goes on doing so.
        is_stop_list = role == "eos" and (name == names.GENERATION_CONFIG or len(stated) > 1)
        ids = {f"{role}_token_id": [token_id, *stated] if is_stop_list else token_id}
        if fits:
            folder = (model_configs.with_model_ids if name == names.MODEL_CONFIG else model_configs.with_generation)(
                folder, ids
            )
    return folder


RULE = Rule(
    "a `*_token_id` in a model config is not that role's id",
    "warning",
    find,
    fix,
    asks=True,
    changes=("stop", "model setting"),
    order=62,
)
