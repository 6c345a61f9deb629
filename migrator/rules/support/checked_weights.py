"""What the safetensors headers beside a checked tokenizer say of its embeddings."""

import os
import re
from contextlib import suppress
from functools import cached_property

from migrator.errors import TokmigError
from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.formats.safetensors import Tensor
from migrator.formats.safetensors_checkpoint import adapter_checkpoint, model_checkpoint
from migrator.locations.locate import HUB, locate_one
from migrator.readers.weights.embeddings import Embeddings
from migrator.readers.weights.token_tensors import kind_of
from migrator.rules.support.checked_folder import CheckedFolder

# How PEFT names a layer that it saves whole, or the half of a LoRA pair that has a row or a column for each token.
_SAVED_WHOLE = re.compile(r"\.(modules_to_save|base_layer|original_module|token_adapter)(\.default)?(?=\.)")
_LORA_HALF = re.compile(r"\.(lora_embedding_A|lora_B\.weight)$")
_HUB_NAME = re.compile(r"[\w-][\w.-]*/[\w-][\w.-]*")


def weights_of(checked: CheckedFolder) -> "CheckedWeights":
    return checked.shared(CheckedWeights)


class CheckedWeights:
    """Weights that cannot be read count as absent here. The rule `weights-unreadable` reports them."""

    def __init__(self, checked: CheckedFolder) -> None:
        self.folder = checked.folder

    @cached_property
    def embeddings(self) -> Embeddings | None:
        return _embeddings(self.folder)

    @cached_property
    def adapter_rows(self) -> list[int]:
        """The lengths of an adapter's tensors that are indexed by token, shortest first."""
        with suppress(TokmigError):
            if names.ADAPTER_CONFIG in self.folder and (checkpoint := adapter_checkpoint(self.folder)):
                return sorted({length for tensor in checkpoint.tensors if (length := _tokens_in_adapter(tensor))})
        return []

    @property
    def base_name(self) -> str:
        name = self.folder.json(names.ADAPTER_CONFIG).get("base_model_name_or_path")
        return name if isinstance(name, str) else ""

    @cached_property
    def base_rows(self) -> list[int]:
        """The same for an adapter's base, where that is at hand."""
        with suppress(TokmigError, OSError):
            if self.base_name and (base := self._base()):
                if embeddings := _embeddings(base):
                    return sorted({one.rows for one in embeddings.tensors})
                return model_configs.as_ids(model_configs.embedding_rows(base))
        return []

    def _base(self) -> Folder | None:
        """Checking a folder on disk never goes online, and checking the Hub never looks on disk."""
        name, is_hub_name = self.base_name, _HUB_NAME.fullmatch(self.base_name)
        if self.folder.place.startswith(HUB):
            return locate_one(HUB + name).open() if is_hub_name else None
        for path in (os.path.join(self.folder.place, name), name):
            if os.path.isfile(os.path.join(path, names.MODEL_CONFIG)):
                return Folder.at(path)
        if not is_hub_name:
            return None
        from huggingface_hub import try_to_load_from_cache

        revision = self.folder.json(names.ADAPTER_CONFIG).get("revision")
        cached = try_to_load_from_cache(name, names.MODEL_CONFIG, revision=str(revision) if revision else None)
        return Folder.at(os.path.dirname(cached)) if isinstance(cached, str) else None


def _embeddings(folder: Folder) -> Embeddings | None:
    with suppress(TokmigError):
        if checkpoint := model_checkpoint(folder):
            embeddings = Embeddings.of(folder, checkpoint)
            return embeddings if embeddings.tensors and embeddings.main.is_float else None
    return None


def _tokens_in_adapter(tensor: Tensor) -> int | None:
    name = _SAVED_WHOLE.sub("", tensor.name)
    kind = kind_of(_LORA_HALF.sub(".weight", name))
    if len(tensor.shape) != 2 or kind not in ("input", "head"):
        return None
    return tensor.shape[1 if name.endswith("lora_embedding_A") else 0]
