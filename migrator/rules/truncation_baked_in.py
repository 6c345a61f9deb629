"""transformers sets truncation and padding anew on each call. Readers of tokenizer.json alone get the saved ones."""

from collections.abc import Iterator

from migrator.edits import run_settings
from migrator.formats import names
from migrator.rules.support import model_facts
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import counted


def _leaked_truncation(checked: CheckedFolder) -> int | None:
    """An encoder that cuts at its own limit does so on purpose, and some servers rely on it."""
    file = checked.tokenizer_json
    length = (file.document.get("truncation") or {}).get("max_length") if file else None
    if not isinstance(length, int):
        return None
    if checked.kind in (Kind.ENCODER, Kind.UNKNOWN):
        limit = model_facts.length_limit(checked.folder)
        if limit.tokens <= length if limit else checked.config.get("model_max_length") == length:
            return None
    return length


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.tokenizer_json
    if (length := _leaked_truncation(checked)) is not None:
        harm = "`tokenizers`, and servers that load this file alone, silently drop the rest of a longer text"
        yield Problem(
            names.TOKENIZER, f"`truncation` cuts every text at {counted(length, 'token')}", harm, "Set it to null"
        )
    if file and (length := run_settings.fixed_length(file.document.get("padding"))) is not None:
        harm = "`tokenizers`, and servers that load this file alone, add pad ids that nobody asked for"
        yield Problem(
            names.TOKENIZER, f"`padding` fills every text up to {counted(length, 'token')}", harm, "Set it to null"
        )


def fix(checked: CheckedFolder) -> Fix:
    folder = run_settings.without_run_settings(checked.folder, keep_truncation=_leaked_truncation(checked) is None)
    return Fix(folder, [run_settings.ALLOWED])


RULE = Rule("a run left truncation or fixed padding switched on in tokenizer.json", "warning", find, fix, order=74)
