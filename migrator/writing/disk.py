"""Whole-file replacement: a file is staged beside its place, and then swapped in."""

import os
import time
from contextlib import suppress
from functools import partial

from migrator.formats.large_file import StreamedFile
from migrator.writing import streaming
from migrator.writing.metadata import Metadata, give

ANYONE = 0o666
# Longer than a tick of the clock that dates files.
_TICK_NANOSECONDS = 20_000_000


def temporary_for(path: str) -> str:
    """A fixed name, so that the run after a kill knows what to clear away."""
    directory, name = os.path.split(path)
    return os.path.join(directory, f".{name}.tokmig-tmp")


def remove(path: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        os.remove(path)


def stamp(path: str) -> str | None:
    """What tells a large file from an edited one without reading it. Moving the file does not change it."""
    try:
        status = os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_size}@{status.st_mtime_ns}"


def stage(path: str, content: bytes | StreamedFile, metadata: Metadata | None, widest_mode: int = ANYONE) -> bool:
    """Writes what is to replace `path` beside it. False if it could not be given the owner and group."""
    temporary = temporary_for(path)
    remove(temporary)
    with open(temporary, "xb", opener=partial(os.open, mode=0o600 if metadata else widest_mode)) as stream:
        has_owner = metadata is None or give(stream.fileno(), metadata)
        if isinstance(content, bytes):
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        else:
            # Like a plain copy, this does not wait for the disk.
            streaming.write(content, stream, path)
    if not isinstance(content, bytes):
        earlier = time.time_ns() - _TICK_NANOSECONDS  # so that even an edit made at once changes the stamp
        os.utime(temporary, ns=(earlier, earlier))
    return has_owner


def commit(path: str) -> None:
    os.replace(temporary_for(path), path)


def overwrite(path: str, data: bytes) -> None:
    """For a file whose owner a new file cannot have. The staged copy stays until this is done, to show it began."""
    with open(path, "r+b") as stream:
        stream.write(data)
        stream.truncate()
        stream.flush()
        os.fsync(stream.fileno())
    remove(temporary_for(path))


def is_half_overwritten(now: bytes, old: bytes, new: bytes) -> bool:
    written = next((index for index, pair in enumerate(zip(now, new, strict=False)) if pair[0] != pair[1]), len(new))
    return now[written:] == old[written:]
