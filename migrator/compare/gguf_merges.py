"""Holds a GGUF file's merges against a vocabulary's, a batch at a time: parsed whole, they take hundreds of MB."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest

import msgspec

from migrator.formats.gguf import keys
from migrator.formats.json_vocabulary import JsonVocabulary
from migrator.formats.vocabulary import Merge, Vocabulary
from migrator.readers.llama_cpp.reader import GgufReading
from migrator.readers.llama_cpp.vocabulary import GgufVocabulary

_BATCH_BYTES = 2**18
_MOST_GUESSES = 20
_END_OF_PAIR, _END_OF_LINE = re.compile(rb'"\s*\]\s*,'), re.compile(rb'"\s*,')


def both_have_merges(vocabulary: Vocabulary | None, gguf: GgufReading) -> bool:
    if vocabulary is None or keys.MERGES not in gguf.header.values:
        return False
    return bool(vocabulary.merges_json) if isinstance(vocabulary, JsonVocabulary) else vocabulary.merges is not None


def merge_rows(vocabulary: Vocabulary | None, gguf: GgufReading) -> tuple[dict[str, object], dict[str, object]]:
    """Where the merges differ: on each side, their number and the first that is not the same."""
    if isinstance(vocabulary, GgufVocabulary) and vocabulary.has_merges_of(gguf.vocabulary):
        return {}, {}
    if vocabulary is None or not both_have_merges(vocabulary, gguf):
        return {}, {}
    stated = gguf.header.values[keys.MERGES]
    pairs = enumerate(zip_longest(_lines_of(vocabulary), gguf.vocabulary.merge_lines()), 1)
    number, pair = next(((number, pair) for number, pair in pairs if pair[0] != pair[1]), (0, None))
    if pair is None:
        return {}, {}
    return (
        {"number of merges": sum(1 for _ in _lines_of(vocabulary)), f"merge {number}": pair[0]},
        {"number of merges": stated.item_count, f"merge {number}": pair[1]},
    )


def _lines_of(vocabulary: Vocabulary) -> Iterator[str]:
    batches = _batches(vocabulary) if isinstance(vocabulary, JsonVocabulary) else [vocabulary.merges or []]
    return chain.from_iterable(map(_as_lines, batches))


def _as_lines(merges: Iterable[str | Merge]) -> list[str]:
    """A merge is one line in GGUF, so the converter spells a space within either half as byte-level BPE does."""
    return [
        merge if isinstance(merge, str) else f"{merge[0].replace(' ', 'Ġ')} {merge[1].replace(' ', 'Ġ')}"
        for merge in merges
    ]


def _batches(vocabulary: JsonVocabulary) -> Iterator[Iterable[str | Merge]]:
    """A cut is a guess, but only one between two merges leaves a list that parses."""
    data, start, given = vocabulary.merges_json, 1, 0
    end_of_merge = _END_OF_PAIR if re.match(rb"\[\s*\[", data) else _END_OF_LINE
    while start < len(data):
        guesses = (found.end() - 1 for found in end_of_merge.finditer(data, start + _BATCH_BYTES))
        for cut in islice(chain(guesses, [len(data) - 1]), _MOST_GUESSES):
            with suppress(msgspec.DecodeError, UnicodeDecodeError):
                batch = msgspec.json.decode(b"".join([b"[", data[start:cut], b"]"]), type=list[str | Merge])
                break
        else:
            yield (vocabulary.merges or [])[given:]  # which names the fault, if there is one
            return
        yield batch
        start, given = cut + 1, given + len(batch)
