"""Which files in an output folder are tokmig's own: it wrote them, and nobody has edited them since.

The list is in the state folder, so that a release holds only the model. Without it, every file is the user's.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from migrator.errors import WriteError
from migrator.writing import disk
from migrator.writing.journal import Journal, folder_key
from migrator.writing.plan import Change, OnDisk, read_if_there
from migrator.writing.record import digest

# Earlier versions of a file count too, since `undo` brings them back.
_VERSIONS_KEPT = 20


class OwnFiles:
    """Each command has its own list: what `migrate --out` copied is the user's model to `generate`."""

    def __init__(self, journal: Journal, directory: str, command: str) -> None:
        self._journal, self._directory = journal, directory
        self._key = f"{folder_key(os.path.realpath(directory))}.{command}"
        self._versions: dict[str, list[str]] = {}
        with suppress(OSError, ValueError), open(os.path.join(journal.home, "written", self._key), "rb") as stream:
            self._versions = json.load(stream)

    def __contains__(self, name: str) -> bool:
        path, versions = os.path.join(self._directory, name), self._versions.get(name, [])
        if not versions or os.path.islink(path) or not os.path.isfile(path):
            return False
        is_large = "@" in versions[-1]
        return (disk.stamp(path) if is_large else digest(read_if_there(path))) in versions

    def marked(self, change: Change) -> Change:
        if isinstance(change.before, OnDisk) and change.name in self:
            return change._replace(before=change.before._replace(is_users=False))
        return change

    def add(self, written: list[Change]) -> None:
        for name, _, content, _ in written:
            path = os.path.join(self._directory, name)
            if content is not None and (version := digest(content) if isinstance(content, bytes) else disk.stamp(path)):
                self._versions[name] = [*self._versions.get(name, []), version][-_VERSIONS_KEPT:]
        if written:
            with suppress(OSError, WriteError):  # the files then count as the user's, which is safe
                Path(self._journal.make_folder("written"), self._key).write_text(json.dumps(self._versions))
