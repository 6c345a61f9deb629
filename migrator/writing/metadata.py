"""What a file has besides its bytes: permissions, owner, group and extended attributes."""

import os
import stat
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple


class Metadata(NamedTuple):
    """`owner` is a user id and a group id. `attributes` have their values in hexadecimal, and include any ACL."""

    mode: int
    owner: tuple[int, int] | None
    attributes: Mapping[str, str]


def metadata_of(path: str, status: os.stat_result) -> Metadata:
    attributes = {}
    if sys.platform == "linux":
        with suppress(OSError):  # not every file system has them
            attributes = {name: os.getxattr(path, name).hex() for name in os.listxattr(path)}
    return Metadata(stat.S_IMODE(status.st_mode), (status.st_uid, status.st_gid), attributes)


def like_neighbours(paths: Iterable[str]) -> Metadata | None:
    """For a new file, which is for whoever may use the files beside it, and for nobody else."""
    for path in paths:
        if os.path.isfile(path) and not os.path.islink(path):
            status = os.stat(path)
            return Metadata(status.st_mode & 0o666 | 0o600, (status.st_uid, status.st_gid), {})
    return None


def is_another_users(metadata: Metadata) -> bool:
    """Whether a new file could not be given this owner: only root may give a file away."""
    return sys.platform != "win32" and metadata.owner is not None and os.geteuid() not in (0, metadata.owner[0])


def give(descriptor: int, metadata: Metadata) -> bool:
    """Gives an open file as much of the metadata as this user may. False if that leaves out the owner or group."""
    if sys.platform == "win32":
        return True
    has_owner, status = True, os.fstat(descriptor)
    if metadata.owner and metadata.owner != (status.st_uid, status.st_gid):
        try:
            os.fchown(descriptor, -1, metadata.owner[1])
            os.fchown(descriptor, *metadata.owner)
        except OSError:
            has_owner = False
    if sys.platform == "linux":
        for name, value in metadata.attributes.items():
            with suppress(OSError):  # the system sets some, such as security labels, by itself
                os.setxattr(descriptor, name, bytes.fromhex(value))
    os.chmod(descriptor, metadata.mode)
    return has_owner
