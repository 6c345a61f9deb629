"""`tokmig undo`."""

import os
from collections.abc import Iterator

from migrator.errors import TokmigError
from migrator.locations.locate import Paths, as_list
from migrator.results import Result
from migrator.writing.delivery import Delivery
from migrator.writing.history import Scope, last_changes
from migrator.writing.taking_back import TakingBack


def undo(
    paths: Paths, *, redo: bool = False, force: bool = False, check: bool = False, diff: bool = False
) -> list[Result]:
    """Takes back the last writing command under each path or, with `redo`, the last undo.

    With `force` it also replaces files that were edited since, which the opposite step brings back.
    """
    return list(undo_each(paths, Delivery(check, diff), redo, force))


def undo_each(paths: Paths, delivery: Delivery, redo: bool = False, force: bool = False) -> Iterator[Result]:
    scopes = {path: Scope(os.path.realpath(_directory(path)), not os.path.isfile(path)) for path in as_list(paths)}
    journal = delivery.writer.journal
    try:
        # All are looked up first: undoing one path must not bring an older run into view for the next.
        found = last_changes(journal, scopes.values(), undone=redo)
        others = set(scopes.values()) - found.keys()
        known = last_changes(journal, others, undone=not redo) if others else {}
    except (TokmigError, OSError) as error:
        yield from (Result.of_error(path, error) for path in scopes)
        return
    take_back, done = TakingBack(delivery, redo, force), set()
    try:
        for path, scope in scopes.items():
            if scope not in found:
                yield _without_record(path, redo, is_known=scope in known)
            for item in found.get(scope, ()):
                if item.path not in done:
                    done.add(item.path)
                    place = os.path.normpath(os.path.join(_directory(path), os.path.relpath(item.folder, scope.root)))
                    try:
                        yield take_back(item, place)
                    except (TokmigError, OSError) as error:
                        yield Result.of_error(place, error)
    finally:
        take_back.remove_created_folders()


def _directory(path: str) -> str:
    return os.path.dirname(path) or os.curdir if os.path.isfile(path) else path


def _without_record(path: str, redo: bool, is_known: bool) -> Result:
    """Having gone back as far as the journal does is no failure. A path that it knows nothing of is one."""
    if is_known:
        what = "an undo here, so there is nothing to redo" if redo else "an earlier command here, so nothing to undo"
        return Result(path, "unchanged", notes=[f"the journal has no record of {what}"])
    if not os.path.exists(path):
        return Result.of_error(path, TokmigError("no such file or folder, and the journal has no record of it", path))
    cause = f"the journal has no record of this folder, so there is nothing to {'redo' if redo else 'undo'}"
    hint = "Each user and machine has its own journal, and a copy of a folder has no record"
    return Result.of_error(path, TokmigError(cause, path, hint))
