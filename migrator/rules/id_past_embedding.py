"""A model looks each id up in its embedding table, and raises on one that is past the end."""

from collections.abc import Iterator
from typing import NamedTuple

from migrator.compare.proof import Allow
from migrator.edits import declaring
from migrator.formats import model_configs, names
from migrator.formats.chat_templates import copies
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.formats.safetensors_checkpoint import adapter_checkpoint
from migrator.model import STANDARD_ROLES
from migrator.readers.weights.token_tensors import OTHER_MODALITY
from migrator.rules.support.checked_chat import chat_of
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.checked_weights import weights_of
from migrator.rules.support.kinds import ANY_FOLDER, Kind
from migrator.rules.support.rule import Fix, Problem, Rule
from migrator.wording import counted, quoted, some_tokens

_REMOVE = "`--fix --select id-past-embedding`"


class _Table(NamedTuple):
    """How many rows the model has, the file that says so, and that in words."""

    rows: int
    file: str
    told: str
    belongs_to_base: bool = False


def _table(checked: CheckedFolder) -> _Table | None:
    weights, stated = weights_of(checked), model_configs.embedding_rows(checked.folder)
    if (embeddings := weights.embeddings) and embeddings.main.rows != stated:
        main = embeddings.main
        return _Table(main.rows, main.tensor.file, f"{quoted(main.name)} has {main.rows} rows")
    if weights.adapter_rows and not embeddings:
        rows = weights.adapter_rows[-1]
        return _Table(rows, names.ADAPTER_CONFIG, f"the adapter has {rows} rows")
    if stated:
        return _Table(stated, names.MODEL_CONFIG, f"`vocab_size` is {stated}")
    if adapter_checkpoint(checked.folder) and weights.base_rows:
        rows = weights.base_rows[-1]
        told = f"the adapter saves no embeddings and its base has {rows} rows"
        return _Table(rows, names.ADAPTER_CONFIG, told, belongs_to_base=True)
    return None


def _past(checked: CheckedFolder, rows: int) -> dict[str, int]:
    """A model that names a placeholder's id swaps it out before the lookup, or has a row for it past `vocab_size`."""
    named = model_configs.named_ids(checked.folder.json(names.MODEL_CONFIG))
    swapped = {one.token_id for one in named if OTHER_MODALITY.search(one.key)}
    return {text: i for text, i in checked.reading.ids.items() if i >= rows and i not in swapped}


def _strays(checked: CheckedFolder, rows: int) -> list[str]:
    """The last added tokens, as far back as they have no row and nothing uses them. So no other id moves."""
    reading, folder = checked.reading, checked.folder
    if not reading.knows_vocabulary:
        return []
    configs = [folder.json(name) for name in folder.files if name.endswith("config.json") and name != names.CONFIG]
    used_ids = {*reading.automatic_ids.before, *reading.automatic_ids.after, *model_configs.stop_ids(folder)}
    used_ids.update(named.token_id for config in configs for named in model_configs.named_ids(config))
    used = {*reading.roles.values(), *chat_of(checked).markers}
    prose = [template for templates in copies(folder).values() for template in templates.values()]
    prose += [value for config in (checked.config, *configs) for value in config.values() if isinstance(value, str)]
    mentions = "\0".join(prose)
    strays = []
    for text, token_id in reversed(reading.ids.items()):
        is_used = token_id in used_ids or text in used or text in mentions
        if token_id < max(rows, reading.vocabulary.size) or is_used:
            break
        strays.append(text)
    return strays[::-1]


def _advice(checked: CheckedFolder, table: _Table, past: dict[str, int], length: int) -> str:
    if table.file == names.ADAPTER_CONFIG:
        grow = f"train the adapter with the embeddings resized to {length} and saved"
    else:
        grow = f"grow the embeddings to {length} with `tokmig generate PATH --weights`"
    strays = _strays(checked, table.rows)
    if not strays:
        return grow[0].upper() + grow[1:]
    advice = f"Nothing here uses {some_tokens(strays)}: remove with {_REMOVE}"
    reading = checked.reading
    taken = {*reading.roles.values(), *chat_of(checked).markers}
    used_ids = model_configs.ids_in_use(checked.folder)
    unused = (text for text, i in reading.ids.items() if i < table.rows and i not in used_ids and text not in taken)
    slots = filter(is_reserved_slot, unused)
    if len(past) == 1 and (slot := next(slots, None)):
        free = f"the free slot {quoted(slot)} (id {reading.ids[slot]})"
        advice += f". To keep the token, then give its name to {free} with `tokmig rename`"
    return f"{advice}. Or {grow}"


def find(checked: CheckedFolder) -> Iterator[Problem]:
    table, reading = _table(checked), checked.reading
    # Like a model of the kind that this rule skips, these spell a text out letter by letter.
    if table is None or reading.cls.name.endswith(("CTCTokenizer", "VitsTokenizer")):
        return
    past = _past(checked, table.rows)
    size = reading.vocabulary.size if reading.knows_vocabulary and (reading.verified or reading.cls.rust) else 0
    if not past and size <= table.rows:
        return
    evidence = f"the vocabulary has {size} tokens"
    if past:
        text, token_id = next(iter(past.items()))
        more = f" ({counted(len(past), 'such token')})" if len(past) > 1 else ""
        evidence = f"{quoted(text)} has id {token_id}{more}"
    placeholders = {text for role, text in reading.roles.items() if role not in STANDARD_ROLES}
    only_placeholders = size <= table.rows and placeholders.issuperset(past)
    harm = "The model raises IndexError on any text that holds it"
    if table.belongs_to_base:
        harm = "AutoPeftModel gives it an untrained row on each load, and PeftModel raises IndexError on it"
    yield Problem(
        table.file,
        f"{table.told}, but {evidence}",
        harm,
        _advice(checked, table, past, max(size, max(reading.ids.values(), default=0) + 1)),
        "warning" if only_placeholders or table.belongs_to_base else None,
        fixable=bool(_strays(checked, table.rows)),
    )


def fix(checked: CheckedFolder) -> Fix:
    table = _table(checked)
    strays = set(_strays(checked, table.rows) if table else ())
    allowed = Allow(["id", "list", "matching"], rows=strays)
    return Fix(declaring.without_tokens(checked.folder, strays), [allowed])


RULE = Rule(
    "a token's id is past the end of the embeddings",
    "error",
    find,
    fix,
    asks=True,
    order=36,
    concerns=ANY_FOLDER - {Kind.SPEECH},
)
