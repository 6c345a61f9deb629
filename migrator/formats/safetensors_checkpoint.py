"""The safetensors files that make up a model or an adapter, found as transformers and PEFT find them."""

from dataclasses import dataclass
from functools import cached_property

from migrator.errors import FileError
from migrator.formats import names
from migrator.formats.folder import File, Folder
from migrator.formats.large_file import LargeFile
from migrator.formats.safetensors import Header, Tensor, read_header
from migrator.wording import some_tokens

SINGLE = "model.safetensors"
INDEX = "model.safetensors.index.json"
ADAPTER = "adapter_model.safetensors"


@dataclass
class Checkpoint:
    """`files` are the shards by name, or the one file where there is no `index`. Headers are read on demand."""

    files: dict[str, LargeFile]
    index: File | None = None

    def __post_init__(self) -> None:
        self._headers: dict[str, Header] = {}

    def header(self, file: str) -> Header:
        if file not in self._headers:
            self._headers[file] = read_header(self.files[file], file)
        return self._headers[file]

    @cached_property
    def locations(self) -> dict[str, str]:
        """Each tensor's name, and the file that holds it. An index gives these without opening a shard."""
        if self.index:
            return dict(self.index.json["weight_map"])
        return {tensor.name: tensor.file for tensor in self.tensors}

    @cached_property
    def tensors(self) -> list[Tensor]:
        return [tensor for file in self.files for tensor in self.header(file).tensors]

    def named(self, wanted: set[str]) -> list[Tensor]:
        """These tensors, for which only their own shards are opened."""
        files = sorted({self.locations[name] for name in wanted})
        return [tensor for file in files for tensor in self.header(file).tensors if tensor.name in wanted]


def model_checkpoint(folder: Folder) -> Checkpoint | None:
    stated = folder.json(names.MODEL_CONFIG).get("transformers_weights")
    for name in (stated,) if isinstance(stated, str) else (SINGLE, INDEX):
        if name in folder.others:
            return _sharded(folder, name) if name.endswith(".json") else Checkpoint({name: folder.others[name]})
    return None


def adapter_checkpoint(folder: Folder) -> Checkpoint | None:
    return Checkpoint({ADAPTER: folder.others[ADAPTER]}) if ADAPTER in folder.others else None


class NoShards(FileError):
    """There is an index, and none of the files that it names."""


def _sharded(folder: Folder, name: str) -> Checkpoint:
    index = File(name, folder.others[name].place, folder.others[name].path)
    locations = index.json.get("weight_map")
    if not (isinstance(locations, dict) and locations and all(isinstance(file, str) for file in locations.values())):
        raise FileError("`weight_map` must give a file for each tensor", index.place, "Save the model again")
    shards = sorted(set(locations.values()))
    if missing := [shard for shard in shards if shard not in folder.others]:
        cause = f"the index names {some_tokens(missing)}, which the folder lacks"
        error = NoShards if missing == shards else FileError
        raise error(cause, index.place, "Download or copy every shard")
    return Checkpoint({shard: folder.others[shard] for shard in shards}, index)
