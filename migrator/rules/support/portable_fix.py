"""The fix that several rules share: what `tokmig migrate --portable` does."""

from migrator.compare.proof import READING_ASPECTS, Allow, Edit
from migrator.errors import TokmigError
from migrator.formats import names
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.rule import Fix

ADVICE = "Run `tokmig migrate --portable`"


def may_help(checked: CheckedFolder) -> bool:
    """A legacy folder has not been tried yet. For any other it is worth the search, so as not to advise in a circle."""
    from migrator.edits.portable.planner import made_portable

    if not checked.reading.verified:
        return False
    return (
        names.DECODER not in checked.folder.config
        or made_portable(Edit(checked.folder)).edit.folder is not checked.folder
    )


def fix(checked: CheckedFolder) -> Fix:
    """The allowance is wide because `made_portable` has itself proved that the reference reads the folder as before."""
    from migrator.edits.portable.planner import made_portable

    made = made_portable(Edit(checked.folder))
    if made.edit.folder is checked.folder:
        raise TokmigError(made.obstacle or "the folder is portable as it is")
    allowed = Allow([*READING_ASPECTS, "newcomer", "tokenizer.json"])
    return Fix(made.edit.folder, [allowed], [*made.notes, *filter(None, [made.obstacle])])
