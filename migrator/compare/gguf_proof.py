"""The proof of a mended GGUF header: its bytes are read back, and held against the source and the old file."""

from collections.abc import Iterator

from migrator.compare import proof
from migrator.compare.gguf import differences_but_merges
from migrator.compare.gguf_contents import Contents
from migrator.errors import TokmigError
from migrator.formats.gguf import keys
from migrator.formats.gguf.parser import header_in
from migrator.readers.llama_cpp.load_faults import load_faults
from migrator.readers.llama_cpp.reader import GgufReading, reading_of
from migrator.readers.llama_cpp.vocabulary import GgufVocabulary
from migrator.wording import quoted


def proved(start: bytes, contents: Contents, old: GgufReading) -> tuple[GgufReading, list[str]]:
    """What llama.cpp makes of `start` followed by the old tensor data, and notes on what may differ from the source."""
    place, data_size = old.header.place, max(0, old.header.file_size - old.header.data_start)
    header = header_in(start, place, len(start) + data_size)
    new = reading_of(header, GgufVocabulary(header, old.vocabulary.texts))
    if faults := [fault for fault in load_faults(new) if fault not in load_faults(old)]:
        raise TokmigError(f"llama.cpp would not load the result: {faults[0]}", place)

    # The merges were compared before the edit, and are among the keys that must keep their bytes.
    differences = differences_but_merges(contents, new)
    flaws = [str(difference) for difference in differences if difference.aspect != "score"]
    if new.header.tensor_bytes != old.header.tensor_bytes or new.header.data_start != len(start):
        flaws.append("the tensors would move")
    proof.refuse([*flaws, *_unrelated_changes(contents, old, new)], place)
    has_other_scores = any(difference.aspect == "score" for difference in differences)
    return new, ["the file keeps its own scores, which are not the source's; see `tokmig verify`"] * has_other_scores


def _unrelated_changes(contents: Contents, old: GgufReading, new: GgufReading) -> Iterator[str]:
    before, after = old.header.values, new.header.values
    for key in {**before, **after}:
        if not keys.is_mended(key, old.header) and before.get(key) != after.get(key):
            yield f"{quoted(key)} would change"
    one, other = old.vocabulary, new.vocabulary
    scores = zip(one.score_list or (), other.score_list or (), strict=False)
    if before.get(keys.SCORES) != after.get(keys.SCORES) and any(abs(was - now) > 0 for was, now in scores):
        yield "a score would change"
    if contents.vocabulary is None:  # so the source says nothing of the other tokens
        for i in range(min(len(one.texts), len(other.texts))):
            if (one.texts[i], one.types[i]) != (other.texts[i], other.types[i]) and i not in contents.texts:
                yield f"id {i} would change"
