"""The lock on a folder. It is on the folder itself, so it holds between users and leaves no file, even on a kill."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from migrator.errors import WriteError

PATIENCE_SECONDS = 10


def missing_folders(path: str) -> list[str]:
    """`path` and its parents, as far as they do not exist. Outermost first."""
    missing = []
    while not os.path.lexists(path):
        missing.append(path)
        path = os.path.dirname(path)
    return missing[::-1]


def remove_if_empty(folders: Iterable[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


@contextmanager
def locked(folder: str) -> Iterator[set[str]]:
    """Keeps other runs out of `folder`, a real path. Gives the folders made for that, which go again if left empty."""
    created: set[str] = set()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while (descriptor := _try_to_lock(folder, created)) is None:
        if time.monotonic() > deadline:
            raise WriteError("another run is changing this folder", folder, "Try again after it")
        time.sleep(0.01)
    try:
        yield created
    finally:
        remove_if_empty(created)
        os.close(descriptor)


def _try_to_lock(folder: str, created: set[str]) -> int | None:
    try:
        if missing := missing_folders(folder):
            created.update(missing)
            os.makedirs(folder, exist_ok=True)
        descriptor = os.open(os.devnull, os.O_RDONLY) if sys.platform == "win32" else _open_folder(folder)
    except FileNotFoundError:  # another run has just removed the folder that it made
        return None
    except OSError as error:
        remove_if_empty(created)
        raise WriteError(f"cannot write to this folder ({error.strerror}), so nothing was changed", folder) from None
    if sys.platform == "win32" or _has_lock(descriptor, folder):
        return descriptor
    os.close(descriptor)
    return None


def _open_folder(folder: str) -> int:
    return os.open(folder, os.O_RDONLY | os.O_DIRECTORY)


def _has_lock(descriptor: int, folder: str) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(descriptor), os.stat(folder))
    except (BlockingIOError, FileNotFoundError):
        return False
    except OSError:  # some network file systems have no locks; the check before each write still holds
        return True
