"""The undo journal, in the user's state folder. docs/undo.md describes its layout."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import platformdirs

from migrator.errors import WriteError
from migrator.writing import journal_size
from migrator.writing import record as records
from migrator.writing.record import Record

# Ends the name of a record whose folder `undo` has found gone. It counts again if the folder comes back.
GONE = ".gone"


def new_run() -> str:
    """Runs sort by when they began."""
    return f"{time.time_ns():020}-{os.getpid()}"


def folder_key(folder: str) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]


class Journal:
    def __init__(self) -> None:
        self.home = os.path.abspath(os.path.join(platformdirs.user_state_dir("tokmig"), "journal"))
        self._pending = os.path.join(self.home, "pending")

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Blames the state folder, not the model's, for what fails inside."""
        try:
            yield
        except OSError as error:
            cause = f"the undo journal in {self.home} cannot be written ({error.strerror}), so nothing was changed"
            raise WriteError(cause, hint="Make that state folder writable, or set XDG_STATE_HOME to another") from None

    def pending_path(self, folder: str) -> str:
        return os.path.join(self._pending, folder_key(folder))

    def make_folder(self, *parts: str) -> str:
        """A folder of the journal. Only its user may look in, as it holds copies of their files."""
        if not os.path.isdir(path := os.path.join(self.home, *parts)):
            with self.writing():
                os.makedirs(self.home, mode=0o700, exist_ok=True)
                os.makedirs(path, exist_ok=True)
        return path

    def begin(self, record: Record, originals: list[bytes], replacing: bool = False) -> None:
        self.make_folder("pending")
        pending = self.pending_path(record.folder)
        draft = os.path.join(self.make_folder("drafts"), folder_key(record.folder)) if replacing else pending
        with self.writing():
            with open(draft, "wb") as stream:
                records.write(stream, record, originals)
                stream.flush()
                os.fsync(stream.fileno())
            if replacing:
                os.replace(draft, pending)

    def complete(self, record: Record) -> None:
        pending = self.pending_path(record.folder)
        run = os.path.join(self.home, _shelf(record.action == "undo"), record.run)
        with self.writing():
            if not os.path.isdir(run):
                journal_size.make_room(self.home, record.run)
                os.makedirs(run, exist_ok=True)
            journal_size.count(self.home, sum(entry.size or 0 for entry in record.files))
            os.replace(pending, os.path.join(run, os.path.basename(pending)))

    def make_room_for_moved_files(self, run: str) -> None:
        """Another run that is under way, or was killed, needs its files in order to roll back."""
        journal_size.make_room_for_moved_files(self.home, {run, *(record.run for _, record in self.pending())})

    def drop(self, path: str) -> None:
        """Forgets a record that has been taken back."""
        with suppress(FileNotFoundError):
            os.remove(path)
        with suppress(OSError):  # it still holds other folders' records
            os.rmdir(os.path.dirname(path))

    def mark_gone(self, path: str) -> None:
        with self.writing():
            os.replace(path, path + GONE)

    def pending(self) -> Iterator[tuple[str, Record]]:
        return _records(self._pending)

    def runs(self, undone: bool = False) -> list[str]:
        """Newest first: the commands that can be undone, or the undos that can be taken back."""
        return sorted(journal_size.names_in(os.path.join(self.home, _shelf(undone))), reverse=True)

    def of_run(self, run: str, undone: bool = False) -> Iterator[tuple[str, Record]]:
        return _records(os.path.join(self.home, _shelf(undone), run))


def _shelf(undone: bool) -> str:
    return "undone" if undone else "runs"


def _records(directory: str) -> Iterator[tuple[str, Record]]:
    for name in journal_size.names_in(directory):
        with suppress(FileNotFoundError), open(os.path.join(directory, name), "rb") as stream:
            if record := records.read_header(stream):
                yield stream.name, record
