"""Where one tokenizer is."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from migrator.errors import TokmigError
from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.formats.large_file import LargeFile

_USUAL_VOCABULARIES = frozenset({names.VOCAB_JSON, names.VOCAB_TXT, *names.SENTENCEPIECE_NAMES})


def holds_tokenizer(file_names: Collection[str]) -> bool:
    if not names.MARKERS.isdisjoint(file_names):
        return True
    return names.MODEL_CONFIG in file_names and not _USUAL_VOCABULARIES.isdisjoint(file_names)


@dataclass(frozen=True)
class Location:
    """Small enough to hand to another process. `relative` is its path under the tree that the user named."""

    place: str
    relative: str = ""
    # Where changes go when they are made in place.
    directory: str | None = None
    # For a lone file: {the name that its content would usually have: the name that it has}.
    aliases: Mapping[str, str] = field(default_factory=dict)
    error: TokmigError | None = None

    def open(self) -> Folder:
        if self.error:
            raise self.error
        assert self.directory is not None
        if not self.aliases:
            return Folder.at(self.directory)
        paths = {name: os.path.join(self.directory, alias) for name, alias in self.aliases.items()}
        return Folder(self.directory, {name: File.at(path, name) for name, path in paths.items()})

    def open_any(self) -> Folder:
        """For the commands that also take a GGUF file."""
        return self.open()


@dataclass(frozen=True)
class GgufLocation(Location):
    """`parts` are one model's files by name, in order."""

    parts: Mapping[str, LargeFile] = field(default_factory=dict)

    def open(self) -> Folder:
        hint = "To get a changed copy, run `tokmig generate SOURCE --onto` this file; SOURCE is a folder or a preset"
        raise TokmigError("this is a GGUF file, and this needs a tokenizer's folder", self.place, hint)

    def open_any(self) -> GgufFolder:
        return GgufFolder(self.place, self.parts)
