"""A model's embeddings as its safetensors headers and its config describe them."""

from dataclasses import dataclass
from functools import cached_property

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.safetensors_checkpoint import Checkpoint
from migrator.readers.weights import size_keys
from migrator.readers.weights.token_tensors import TokenTensor, token_tensors

_QUANTISATION_KEYS = ("quantization_config", "quantization", "compression_config")
_QUANTISED_PARTS = (".qweight", ".scales", ".SCB", ".absmax", ".weight_packed", ".weight_scale", ".weight_scale_inv")


@dataclass
class Embeddings:
    """`tensors` is empty where tokmig recognises none. `stated` is `vocab_size`, if the config has it."""

    checkpoint: Checkpoint
    tensors: list[TokenTensor]
    config: Json
    stated: int | None

    @classmethod
    def of(cls, folder: Folder, checkpoint: Checkpoint) -> "Embeddings":
        config = folder.json(names.MODEL_CONFIG)
        return cls(checkpoint, token_tensors(checkpoint), config, model_configs.embedding_rows(folder))

    @property
    def main(self) -> TokenTensor:
        """The input table. A file may keep a tied one under the head's name."""
        return self.tensors[0]

    @property
    def head(self) -> TokenTensor:
        """The table that scores tokens, which is the input's where they are tied."""
        return next((one for one in self.tensors if one.kind == "head" and one.is_matrix), self.main)

    @property
    def size(self) -> int:
        """How many ids the model has. An input table may have a few more rows, for placeholders."""
        return self.stated if self.stated in {one.rows for one in self.tensors} else self.main.rows

    @property
    def reads_text(self) -> bool:
        """False for a CTC model, which has a head and looks no id up."""
        is_ctc = any(str(name).endswith("ForCTC") for name in self.config.get("architectures") or ())
        return bool(self.tensors) and not is_ctc

    @cached_property
    def is_quantised(self) -> bool:
        sections = [self.config, *(value for value in self.config.values() if isinstance(value, dict))]
        return (
            any(section.get(key) for section in sections for key in _QUANTISATION_KEYS)
            or any(name.endswith(_QUANTISED_PARTS) for name in self.checkpoint.locations)
            or not all(one.is_float for one in self.tensors)
        )

    @cached_property
    def misfits(self) -> list[TokenTensor]:
        """The tensors whose length no key of the config accounts for."""
        if self.stated is None:
            return []
        # Each half of an encoder and decoder pair has a `vocab_size` of its own.
        is_pair = "encoder" in self.config and "decoder" in self.config
        others = (number for number in size_keys.lengths(self.config) if is_pair or number.key != "vocab_size")
        accounted = {self.stated, *(number.value for number in others)}
        # A quantised tensor may be packed into any shape.
        comparable = (one for one in self.tensors if one.is_float and not one.is_per_layer)
        return [one for one in comparable if one.rows not in accounted and not self._is_longer_by_design(one)]

    def _is_longer_by_design(self, one: TokenTensor) -> bool:
        """Some models add rows for placeholders to the input, and not to the head."""
        return one.kind == "input" and one.rows > self.head.rows == self.stated
