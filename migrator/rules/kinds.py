"""The kinds of model and input that a rule can concern."""

import re
from enum import Enum

from migrator.formats import names
from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder

_GENERATES = re.compile("CausalLM|LMHead|Generation|Seq2Seq|EncoderDecoder|MTModel")
_SPELLS_OUT = re.compile("ForCTC|^Vits")


class Kind(Enum):
    GENERATOR = "a model that generates text"
    ENCODER = "a model that only reads text, to embed, classify or tag it"
    SPEECH = "a CTC or VITS model, whose tokens are letters"
    ADAPTER = "a PEFT adapter, whose base model is elsewhere"
    UNKNOWN = "a tokenizer with nothing beside it that says what the model is"
    GGUF = "a GGUF file"


ANY_FOLDER = frozenset(Kind) - {Kind.GGUF}
MAY_GENERATE = frozenset({Kind.GENERATOR, Kind.ADAPTER, Kind.UNKNOWN})


def kind_of(folder: Folder) -> Kind:
    if isinstance(folder, GgufFolder):
        return Kind.GGUF
    model = folder.json(names.MODEL_CONFIG)
    architectures = model.get("architectures")
    classes = [str(name) for name in architectures] if isinstance(architectures, list) else []
    if any(_SPELLS_OUT.search(name) for name in classes):
        return Kind.SPEECH
    # A model with its own code may have any name, but `auto_map` says which Auto class loads it.
    if names.GENERATION_CONFIG in folder or _GENERATES.search(f"{classes} {model.get('auto_map')}"):
        return Kind.GENERATOR
    if classes:
        return Kind.ENCODER
    return Kind.ADAPTER if names.ADAPTER_CONFIG in folder else Kind.UNKNOWN
