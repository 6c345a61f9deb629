"""Options that are passed for one run are saved with the tokenizer, and then apply to everyone who loads it."""

from collections.abc import Iterator
from typing import Any

from migrator.compare.proof import Allow
from migrator.formats import names
from migrator.formats.chat_templates import copies
from migrator.formats.jsontext import Json
from migrator.readers.transformers import classes
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Fix, Problem, Rule, with_settings
from migrator.wording import quoted

_SPLIT, _PIECES = "split_special_tokens", "sp_model_kwargs"
_RANDOM = "The same text gets other ids on each call"


def _dropout(checked: CheckedFolder) -> object:
    return checked.tokenizer_json.document["model"].get("dropout") if checked.tokenizer_json else None


def _leaked(checked: CheckedFolder) -> Json:
    """The config's keys at fault, each with its right value."""
    config, found = checked.config, dict[str, Any]()
    if isinstance(options := config.get(_PIECES), dict) and options.get("enable_sampling"):
        found[_PIECES] = options | {"enable_sampling": False}
    if config.get(_SPLIT) is True and copies(checked.folder) and not classes.has_own_code(checked.folder):
        found[_SPLIT] = False
    return found


def find(checked: CheckedFolder) -> Iterator[Problem]:
    if dropout := _dropout(checked):
        yield Problem(names.TOKENIZER, f"BPE `dropout` is {quoted(str(dropout))}", _RANDOM, "Set it to null")
    leaked = _leaked(checked)
    if _PIECES in leaked:
        evidence = f"`{_PIECES}` has `enable_sampling`"
        yield Problem(names.CONFIG, evidence, f"{_RANDOM} of a Python class", "Switch it off")
    if _SPLIT in leaked:
        harm = "The chat template's markers reach the model as ordinary pieces"
        yield Problem(names.CONFIG, f"`{_SPLIT}` is true", harm, "Set it to false")


def fix(checked: CheckedFolder) -> Fix:
    made = with_settings(checked, leaked) if (leaked := _leaked(checked)) else Fix(checked.folder)
    if (file := checked.tokenizer_json) and _dropout(checked):
        folder = file.in_folder(made.folder, {"model": file.document["model"] | {"dropout": None}})
        return Fix(folder, [*made.allowed, Allow(["pipeline"], rows=["model", "model.dropout"])])
    return made


RULE = Rule(
    "BPE dropout, SentencePiece sampling or `split_special_tokens` was saved switched on",
    "warning",
    find,
    fix,
    asks=True,
    order=49,
)
