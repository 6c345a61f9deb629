"""Keeps a change in place from harming the folders that link to the changed files."""

import os
from collections import defaultdict
from collections.abc import Mapping

from migrator.compare.proof import Edit
from migrator.errors import TokmigError, WriteError
from migrator.formats.folder import FileChanges, Folder
from migrator.wording import some
from migrator.writing import links
from migrator.writing.plan import Plan, in_place


def sparing_links(
    edit: Edit, aliases: Mapping[str, str], plan: Plan, trees: tuple[str, ...], run: str
) -> tuple[Plan, list[str]]:
    """The edit's plan without the removal of any link, or any file that one leads to, and a note on each."""
    old, kept = edit.original, {}
    for name in old.files.keys() - edit.folder.files.keys():
        if os.path.islink(old[name].place):
            kept[name] = f"kept {name}: it is a link"
        elif found := links.links_to(old[name].place, trees, run) or links.links_beside(old[name].place):
            kept[name] = f"kept {name}: {found[0]} is a link to it"
    if kept:
        edit = edit.then(edit.folder.with_changes({name: old[name].data for name in kept}))
        plan = in_place(edit, aliases)
    _refuse_harm(edit, plan, trees, run)
    return plan, sorted(kept.values())


def _refuse_harm(edit: Edit, plan: Plan, trees: tuple[str, ...], run: str) -> None:
    """A folder that links to a changed file must read as before, unless it is the same tokenizer before and after."""
    seen_through_links: dict[str, FileChanges] = defaultdict(dict)
    for change in plan.changes:
        if change.before is not None and isinstance(change.after, bytes):
            for link in links.links_to(plan.path_of(change), trees, run):
                seen_through_links[os.path.dirname(link)][os.path.basename(link)] = change.after
    for directory, changes in seen_through_links.items():
        if os.path.samefile(directory, plan.directory):
            continue
        other = Folder.at(directory)
        after = other.with_changes(changes)
        if not other.changes_from(edit.original) and not after.changes_from(edit.folder):
            continue
        try:
            Edit(other).then(after)
        except TokmigError:
            cause = f"{directory} links to {some(changes)} here and would be read differently, so nothing was written"
            raise WriteError(cause, plan.directory, "Replace the link with a copy, or use `migrate --out`") from None
