"""The kinds of model and input that a rule can concern."""

import re
from enum import Enum

from migrator.formats import model_configs, names
from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder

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
    if any(_SPELLS_OUT.search(name) for name in model_configs.architectures(folder)):
        return Kind.SPEECH
    if (generates := model_configs.generates(folder)) is not None:
        return Kind.GENERATOR if generates else Kind.ENCODER
    return Kind.ADAPTER if names.ADAPTER_CONFIG in folder else Kind.UNKNOWN
