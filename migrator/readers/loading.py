"""Whether the `tokenizers` library loads a file, found by asking it.

Nearly all of a load goes into indexing the model's tables. So where those hold all that the library demands of them,
it is given the file with the tables cut short. Anything else it gets whole. A test holds the two ways together.
"""

from itertools import repeat
from operator import add, contains

import msgspec

from migrator import limits
from migrator.errors import FileError
from migrator.formats.tokenizer_json import TokenizerJson
from migrator.formats.vocabulary import Merge
from migrator.readers.library import LibraryError, calling
from migrator.readers.models import model_for
from migrator.readers.pipeline import Pipeline
from migrator.readers.reading import Reading

_MOST_KEPT_PIECES = 10_000


def load_error(file: TokenizerJson) -> str | None:
    """Why the library cannot load this file, in its own words."""
    if file.is_new_format:
        return "it cannot read format 2.0"
    return file.remember("load error", lambda: refusal_of(_abridged(file) or file.rewritten({})))


def refusal_of(data: bytes) -> str | None:
    from tokenizers import Tokenizer

    try:
        with calling():
            Tokenizer.from_buffer(data)
    except LibraryError as error:
        return str(error)
    return None


def _abridged(file: TokenizerJson) -> bytes | None:
    """None where the tables may be what the library refuses."""
    model, vocabulary = Pipeline.stated_in(file).model, file.vocabulary
    try:
        entries = vocabulary.entries
        if vocabulary.is_scored:
            unknown = model.get("unk_id")
            kept = unknown + 1 if type(unknown) is int else 1
            is_sound = 0 < kept <= _MOST_KEPT_PIECES and "merges" not in file.document["model"]
            return file.rewritten({}, vocab=msgspec.json.encode(entries[:kept])) if is_sound else None
        if not entries or min(entries.values()) < 0 or max(entries.values()) > limits.HIGHEST_ID:
            return None
        if len(vocabulary.merges_json) and (model.get("continuing_subword_prefix") or not _merges_fit(file)):
            return None
    except (FileError, msgspec.DecodeError):
        return None
    return file.rewritten({}, vocab=b"{}", merges=b"[]")


def _merges_fit(file: TokenizerJson) -> bool:
    vocabulary = file.vocabulary
    if file.merges_are_pairs:
        return _all_known(msgspec.json.decode(vocabulary.merges_json, type=list[Merge]), vocabulary.ids)
    merges = msgspec.json.decode(vocabulary.merges_json, type=list[str])
    halves = " ".join(merges).split(" ")
    if len(halves) != 2 * len(merges) or not all(map(contains, merges, repeat(" "))):
        return False
    known = set(vocabulary.ids)
    return known.issuperset(halves) and known.issuperset(map(add, halves[::2], halves[1::2]))


def _all_known(merges: list[Merge], ids: dict[str, int]) -> bool:
    return all(left in ids and right in ids and left + right in ids for left, right in merges)


def build_error(reading: Reading) -> str | None:
    """Why the library cannot build the model that this reader converts from a vocabulary and its merges."""
    vocabulary, pipeline = reading.vocabulary, reading.pipeline
    if pipeline is None or not reading.knows_vocabulary or _all_known(vocabulary.merges or [], vocabulary.ids):
        return None
    try:
        model_for(pipeline, vocabulary)
    except LibraryError as error:
        return str(error)
    return None
