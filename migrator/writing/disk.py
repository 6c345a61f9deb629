"""Whole-file replacement, and the lock on a folder."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from migrator.errors import WriteError

_LOCK_PATIENCE_SECONDS = 10


def temporary_for(path: str) -> str:
    """A fixed name, so that the run after a kill knows what to clear away."""
    directory, name = os.path.split(path)
    return os.path.join(directory, f".{name}.tokmig-tmp")


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.remove(path)


def stage(path: str, data: bytes, mode: int | None) -> None:
    """Writes the bytes that are to replace `path` beside it."""
    temporary = temporary_for(path)
    remove(temporary)
    with open(temporary, "xb") as stream:
        if mode is not None:
            _keep_owner(path, temporary)
            os.chmod(temporary, mode)
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _keep_owner(path: str, temporary: str) -> None:
    if sys.platform != "win32":
        with suppress(PermissionError, FileNotFoundError):  # only root may give a file away
            original = os.stat(path)
            os.chown(temporary, original.st_uid, original.st_gid)


def commit(path: str, data: bytes | None) -> None:
    if data is None:
        remove(path)
    else:
        os.replace(temporary_for(path), path)


@contextmanager
def locked(directory: str) -> Iterator[None]:
    """Keeps other runs out of the folder. The lock is on the folder itself, so it leaves no file, even on a kill."""
    if sys.platform == "win32" or not os.path.isdir(directory):
        yield
        return
    import fcntl

    descriptor = os.open(directory, os.O_RDONLY)
    try:
        deadline = time.monotonic() + _LOCK_PATIENCE_SECONDS
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise WriteError("another run is changing this folder", directory, "Try again after it") from None
                time.sleep(0.01)
                continue
            except OSError:
                pass  # some network file systems have no locks; the check before each write still holds
            break
        yield
    finally:
        os.close(descriptor)
