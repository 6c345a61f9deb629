"""The keys of `config.json` that say how many tokens a model has."""

from collections.abc import Iterator
from typing import NamedTuple

from migrator.formats.jsontext import Json
from migrator.readers.weights.token_tensors import OTHER_MODALITY

# Each of these is the length of some tensor, and grows with it.
_LENGTHS = frozenset(
    {
        *("vocab_size", "padded_vocab_size", "unpadded_vocab_size", "text_vocab_size", "output_vocab_size"),
        *("decoder_vocab_size", "src_vocab_size", "tgt_vocab_size", "vocab_size_per_layer_input", "n_words"),
    }
)
# From this id on, the model does not treat an id as a text token, or cannot emit it.
_LIMITS = frozenset({"vocab_offset", "unpadded_vocab_size", "output_vocab_size"})
_TEXT_SECTIONS = ("text_config", "llm_config", "language_config")


class Number(NamedTuple):
    """A whole number in a config, and the keys that lead to it."""

    path: tuple[str, ...]
    value: int

    def __str__(self) -> str:
        return ".".join(self.path)

    @property
    def key(self) -> str:
        return self.path[-1]


def numbers(config: Json, path: tuple[str, ...] = ()) -> Iterator[Number]:
    for key, value in config.items():
        if isinstance(value, dict):
            yield from numbers(value, (*path, key))
        elif type(value) is int:
            yield Number((*path, key), value)


def lengths(config: Json) -> list[Number]:
    """Those of the language model, not of a part with a vocabulary of its own."""
    return [number for number in numbers(config) if number.key in _LENGTHS and not OTHER_MODALITY.search(str(number))]


def limits(config: Json) -> list[Number]:
    return [number for number in numbers(config) if number.key in _LIMITS]


def other_sizes(config: Json) -> set[int]:
    return {number.value for number in numbers(config) if number.key not in _LENGTHS and "token" not in number.key}


def with_length(config: Json, old: int, new: int, has_per_layer_table: bool = False) -> Json:
    paths = [number.path for number in lengths(config) if number.value == old]
    # A nested config omits the values that are its class's defaults, which will no longer do.
    section = next(((key,) for key in _TEXT_SECTIONS if isinstance(config.get(key), dict)), ())
    if section or not paths:
        paths.append((*section, "vocab_size"))
    if has_per_layer_table:
        paths.append((*section, "vocab_size_per_layer_input"))
    for path in paths:
        config = _with_value(config, path, new)
    return config


def _with_value(config: Json, path: tuple[str, ...], value: int) -> Json:
    key, *rest = path
    return config | {key: _with_value(config[key], tuple(rest), value) if rest else value}
