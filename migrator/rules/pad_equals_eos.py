"""Collators that mask every pad id in the labels then mask eos too."""

from collections.abc import Iterator

from migrator.edits import declaring
from migrator.edits.special_flag import with_decoder
from migrator.formats import model_configs, names
from migrator.formats.chat_templates import copies
from migrator.formats.folder import Folder
from migrator.formats.reserved_slots import is_reserved_slot
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.kinds import MAY_GENERATE
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted


def _free_slot(checked: CheckedFolder) -> str | None:
    """One that is named for padding, if there is such."""
    reading, rows = checked.reading, model_configs.embedding_rows(checked.folder)
    in_use = "".join(text for templates in copies(checked.folder).values() for text in templates.values())
    used_ids = model_configs.ids_in_use(checked.folder, except_for="pad_token_id")
    slots = [
        text
        for text, token_id in reading.ids.items()
        if (is_reserved_slot(text) or text in ("<pad>", "<|pad|>", "<|padding|>", "[PAD]", "<|finetune_right_pad_id|>"))
        and reading.table[token_id].special
        and (rows is None or token_id < rows)
        and text not in reading.roles.values()
        and token_id not in used_ids
        and text not in in_use
    ]
    return min(slots, key=lambda text: "pad" not in text.lower(), default=None)


def find(checked: CheckedFolder) -> Iterator[Problem]:
    roles = checked.reading.roles
    if roles.get("pad") and roles["pad"] == roles.get("eos"):
        slot = _free_slot(checked)
        advice = (
            f"Give pad the reserved slot {quoted(slot)}"
            if slot
            else "There is no free slot that the model has a row for; mask by attention instead"
        )
        harm = "A fine-tune whose collator masks padding never learns to stop"
        yield Problem(
            names.CONFIG, f"pad and eos are both {quoted(roles['pad'])}", harm, advice, fixable=slot is not None
        )


def fix(checked: CheckedFolder) -> Folder:
    slot = _free_slot(checked) or ""
    token_id = checked.reading.ids[slot]
    folder = declaring.declared(
        with_decoder(checked.folder), {token_id: checked.reading.table[token_id]}, {"pad": slot}, None
    )
    if "pad_token_id" in folder.json(names.GENERATION_CONFIG):
        folder = model_configs.with_generation(folder, {"pad_token_id": token_id})
    return declaring.with_legacy_files(folder)


RULE = Rule(
    "pad and eos share an id",
    "advice",
    find,
    fix,
    asks=True,
    changes=("role", "list", "model setting"),
    order=56,
    concerns=MAY_GENERATE,
)
