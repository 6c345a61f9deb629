"""A GGUF model, in one file or split over several, as a folder that holds nothing else."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from migrator.errors import FileError
from migrator.formats.folder import Folder
from migrator.formats.gguf import keys
from migrator.formats.gguf.header import Header
from migrator.formats.gguf.parser import read_header
from migrator.formats.large_file import LargeFile

_PART = re.compile(r"(.*)-(\d{5})-of-(\d{5})(\.gguf)", re.IGNORECASE | re.DOTALL)


def is_gguf_name(name: str) -> bool:
    return name.lower().endswith(".gguf")


def _part_name(name: str, number: int) -> str:
    part = _PART.fullmatch(name)
    return f"{part[1]}-{number:05}-of-{part[3]}{part[4]}" if part else name


def model_name(name: str) -> str:
    """The file's name without its part number and extension."""
    part = _PART.fullmatch(name)
    return part[1] if part else name[: -len(".gguf")] if is_gguf_name(name) else name


def models_among(names: Iterable[str]) -> list[list[str]]:
    """These file names, grouped by model and in order."""
    models: dict[str, list[str]] = {}
    for name in sorted(names):
        models.setdefault(_part_name(name, 1), []).append(name)
    return list(models.values())


class GgufFolder(Folder):
    """`others` are the parts, of which the first holds the tokenizer. `name` is that part's."""

    def __init__(self, place: str, parts: Mapping[str, LargeFile]) -> None:
        super().__init__(place, {}, parts)
        self.name = next(iter(parts))

    @cached_property
    def header(self) -> Header:
        header = self._header_of(self.name)
        if header.get("split.no", int, 0):
            first = _part_name(self.name, 1)
            cause = "this is a later part of a split GGUF model, and only the first holds the tokenizer"
            raise FileError(cause, header.place, "Name the first part" if first == self.name else f"Get {first} too")
        return header

    @cached_property
    def headers(self) -> dict[str, Header]:
        """Of each part that is there, by file name."""
        return {name: self._header_of(name) for name in self.others}

    @property
    def missing_parts(self) -> list[str]:
        count = min(self.header.get("split.count", int, 1), 2**16)
        if not _PART.fullmatch(self.name):
            return [f"part {number}" for number in range(2, count + 1)]
        return [name for number in range(1, count + 1) if (name := _part_name(self.name, number)) not in self.others]

    @property
    def has_tokenizer(self) -> bool:
        """Projectors, adapters and importance matrices are GGUF files without one."""
        return keys.TOKENS in self.header.values

    @cached_property
    def templates(self) -> dict[str, str]:
        return keys.templates_in(self.header)

    @cached_property
    def embedding_rows(self) -> int | None:
        """None where there is no embedding table, or where it is by design not one row for each token."""
        is_padded = f"{keys.vocabulary_size(self.header)}_unpadded" in self.header.values
        if is_padded or self.header.get(keys.ARCHITECTURE, str) == "eagle3":
            return None
        for name in self.others:
            tensor = self._header_of(name).tensors.get(keys.EMBEDDING)
            if tensor and len(tensor.shape) > 1:
                return tensor.shape[1]
        return None

    def _header_of(self, name: str) -> Header:
        file = self.others[name]

        def read() -> Header:
            try:
                with file.open() as stream:
                    return read_header(stream, file.place)
            except OSError as error:
                raise FileError(f"cannot be read ({error.strerror or error})", file.place) from None

        return self.remember(("header", name), read)
