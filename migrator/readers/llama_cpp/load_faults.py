"""What in a GGUF file's tokenizer makes llama.cpp refuse to load it."""

from collections import Counter
from collections.abc import Iterator

from migrator.formats.gguf import keys
from migrator.formats.gguf.values import Type
from migrator.readers.llama_cpp import defaults
from migrator.readers.llama_cpp.reader import GgufReading
from migrator.wording import quoted, some_tokens


def load_faults(reading: GgufReading) -> Iterator[str]:
    header, texts = reading.header, reading.vocabulary.texts
    if not reading.model:
        yield f"there is no `{keys.MODEL}`"
    needs_merges = reading.model in defaults.BPE_MODELS and reading.pre_tokenizer not in defaults.NEEDS_NO_MERGES
    if needs_merges and keys.MERGES not in header.values:
        yield f"this is a BPE tokenizer, and there is no `{keys.MERGES}`"
    if len(set(texts)) < len(texts) and (twice := [text for text, n in Counter(texts).items() if n > 1 and text]):
        yield f"the token list has {some_tokens(twice)} more than once"
    for key, kinds in ((keys.TYPES, [Type.INT32]), (keys.SCORES, [Type.FLOAT32, Type.INT32])):
        if (value := header.values.get(key)) is None:
            continue
        if value.item_type not in kinds:
            yield f"`{key}` is not a list of {kinds[0].name}"
        elif value.item_count < len(texts):
            yield f"`{key}` has {value.item_count:,} items for {len(texts):,} tokens"
    for key in keys.role_keys(header).values():
        if key in header.values and header.values[key].type is not Type.UINT32:
            yield f"`{key}` is of type {header.values[key].type.name}, not UINT32"
    name = header.get("general.name", str, "")
    if "phi-3" in name.lower() or "phi3" in name.lower():
        for text in defaults.PHI_3_NAMES:
            if text not in reading.vocabulary.known_ids:
                yield f"a model named {quoted(name)} must have the token {quoted(text)}"
