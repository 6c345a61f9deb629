"""Tells the model that a record was made for from another that has been put at its path."""

import os
import zlib
from collections.abc import Collection, Iterable

from migrator.formats import names

_SAMPLE = 8192


def fingerprints(folder: str, present: Iterable[str], changed: Collection[str]) -> dict[str, str]:
    """Of the config and vocabulary files that a change of tokenizer files leaves alone."""
    if not any(map(names.belongs_to_tokenizer, changed)):
        return {}
    wanted = (name for name in present if name not in changed and (name == names.CONFIG or names.is_vocabulary(name)))
    return {name: found for name in wanted if (found := _fingerprint(os.path.join(folder, name)))}


def that_differ(folder: str, recorded: dict[str, str]) -> list[str]:
    """A file that is only missing shows nothing, as long as another is still the same."""
    now = {name: _fingerprint(os.path.join(folder, name)) for name in recorded}
    if not any(now.values()):
        return list(recorded)
    return [name for name, fingerprint in recorded.items() if now[name] not in (None, fingerprint)]


def _fingerprint(path: str) -> str | None:
    """The size and both ends. Hashing a whole vocabulary would take longer than migrating its folder."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb", buffering=0) as stream:
            checksum = zlib.crc32(stream.read(_SAMPLE))
            if (size := stream.seek(0, os.SEEK_END)) > _SAMPLE:
                stream.seek(-_SAMPLE, os.SEEK_END)
                checksum = zlib.crc32(stream.read(_SAMPLE), checksum)
    except OSError:
        return None
    return f"{size}:{checksum:08x}"
