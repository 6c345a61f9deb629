"""`--prune`: removes the legacy files that no known consumer would miss."""

from migrator.compare.proof import Edit
from migrator.formats import config_tokens, names, spelling
from migrator.formats.folder import Folder
from migrator.formats.legacy_consumers import consumers_of
from migrator.readers.transformers import classes
from migrator.wording import some_tokens


def _reason_to_keep(name: str, folder: Folder) -> str | None:
    if consumers := consumers_of(name, folder):
        return consumers[0].value
    if classes.has_own_code(folder):
        return "the repository's own code may read it"
    held = config_tokens.pinned_texts(folder.config)
    if name == names.ADDED:
        texts = list(folder.json(name))
    else:
        held.update(config_tokens.named_texts(folder.config))
        texts = config_tokens.named_texts(folder[name].parsed(spelling.declarations_of))
    if only_here := [text for text in texts if text not in held]:
        return f"it alone records {some_tokens(only_here)}"
    return None


def pruned(edit: Edit) -> tuple[Edit, list[str]]:
    """The migrated folder without the files that can go, and a note on each that stays."""
    folder = edit.folder
    reasons = {name: _reason_to_keep(name, folder) for name in (names.MAP, names.ADDED) if name in folder}
    after = folder.with_changes({name: None for name, reason in reasons.items() if reason is None})
    if None in reasons.values():
        edit = edit.then(after)
    return edit, [f"kept {name}: {reason}" for name, reason in reasons.items() if reason]
