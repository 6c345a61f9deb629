"""The fix that several rules share: what `tokmig migrate --portable` does."""

from typing import TYPE_CHECKING

from migrator.compare.proof import READING_ASPECTS, Allow, Edit
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Fix

if TYPE_CHECKING:
    from migrator.edits.portable.planner import Portable

ADVICE = "Run `tokmig migrate --portable`"


def _search(checked: CheckedFolder) -> "Portable":
    from migrator.edits.portable.planner import made_portable

    return made_portable(Edit(checked.folder))


def may_help(checked: CheckedFolder) -> bool:
    """A legacy folder has not been tried yet. For any other it is worth the search, so as not to advise in a circle."""
    if not checked.reading.verified:
        return False
    return names.DECODER not in checked.folder.config or checked.shared(_search).edit.folder is not checked.folder


def fix(checked: CheckedFolder) -> Fix:
    """The allowance is wide because `made_portable` has itself proved that the reference reads the folder as before."""
    made = checked.shared(_search)
    if made.edit.folder is checked.folder:
        raise TokmigError(made.obstacle or "the folder is portable as it is")
    allowed = Allow([*READING_ASPECTS, "newcomer", "tokenizer.json"])
    return Fix(made.edit.folder, [allowed], [*made.notes, *filter(None, [made.obstacle])])
