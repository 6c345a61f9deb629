"""Models and servers take role ids from the model's configs, and never compare them with the tokenizer."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


class _Mismatch(NamedTuple):
    file: str
    role: str
    key: str
    stated: list[int]
    # Whether the role's id may be written there.
    fits: bool


def _roles_in_use(checked: CheckedFolder) -> list[str]:
    """Every config has a bos and an eos id, but a model that generates nothing does not look at them."""
    idle = ("bos", "eos") if checked.kind in (Kind.ENCODER, Kind.SPEECH) else ()
    return [role for role in checked.reading.roles if role not in idle]


def _mismatches(checked: CheckedFolder) -> Iterator[_Mismatch]:
    folder, reading = checked.folder, checked.reading
    rows = model_configs.embedding_rows(folder)
    files = {
        names.MODEL_CONFIG: model_configs.text_settings(folder),
        names.GENERATION_CONFIG: folder.json(names.GENERATION_CONFIG),
    }
    # A BERT that generates starts with cls and ends with sep.
    stand_ins = {"bos": reading.role_id("cls"), "eos": reading.role_id("sep")}
    for (name, settings), role, suffix in product(files.items(), _roles_in_use(checked), ("id", "index")):
        key, token_id = f"{role}_token_{suffix}", reading.role_id(role)
        stated = model_configs.as_ids(settings.get(key))
        if not stated or token_id is None or token_id in stated or stand_ins.get(role) in stated:
            continue
        # Another rule has unusable pad ids, and ids that no file states are a guess for an unknown class.
        if min(stated) >= 0 and (checked.knows_class or reading.roles[role] in checked.pinned):
            # config.json belongs to the weights: its padding row and its size are fixed.
            fits = name != names.MODEL_CONFIG or (role != "pad" and (rows is None or token_id < rows))
            yield _Mismatch(name, role, key, stated, fits)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    for name, role, key, stated, fits in _mismatches(checked):
        text = checked.reading.roles[role]
        shown = model_configs.stop_value(stated)
        evidence = f"`{key}` is {shown}, but the {role} token {quoted(text)} is {checked.reading.ids[text]}"
        if fits:
            advice = "Correct whichever is wrong; the fix changes this file"
        elif role == "pad":
            advice = "Change it by hand, unless the model counts positions from it, as RoBERTa does"
        else:
            advice = "Grow the embeddings first, since that id has no row yet"
        yield Problem(name, evidence, "The model and the tokenizer mean different tokens", advice, fixable=fits)


def fix(checked: CheckedFolder) -> Folder:
    folder = checked.folder
    for name, role, key, stated, fits in _mismatches(checked):
        token_id = checked.reading.role_id(role)
        # An id that stops generation goes on doing so.
        is_stop_list = role == "eos" and (name == names.GENERATION_CONFIG or len(stated) > 1)
        if fits:
            folder = model_configs.with_ids_in(name, folder, {key: [token_id, *stated] if is_stop_list else token_id})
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
