"""Tokenizer classes by family, one file each. The tests hold every class here against the real loaders."""

from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.families import (
    bert,
    byte_level,
    bytes_only,
    clip,
    fairseq,
    languages,
    llama,
    moses,
    pegasus,
    python_only,
    renumbered,
    sentencepiece,
    speech,
    t5,
    tables,
    whisper,
)
from migrator.readers.transformers.families.family import Family

_MODULES = (
    bert,
    byte_level,
    bytes_only,
    clip,
    fairseq,
    languages,
    llama,
    moses,
    pegasus,
    python_only,
    renumbered,
    sentencepiece,
    speech,
    t5,
    tables,
    whisper,
)


class _Generic(Family):
    pass


class _Unknown(Family):
    own_behaviour = "code that tokmig does not know"


_BY_CLASS: dict[str, Family] = {"TokenizersBackend": _Generic(), "PreTrainedTokenizer": _Generic()} | {
    f"{name}Tokenizer": family for module in _MODULES for family in module.FAMILIES for name in family.classes.split()
}
_UNKNOWN = _Unknown()
# For any other class, only the ids that a file states are trusted.
VERIFIED = frozenset(_BY_CLASS)


def family_of(cls: TokenizerClass) -> Family:
    return _BY_CLASS.get(cls.name, _UNKNOWN)
