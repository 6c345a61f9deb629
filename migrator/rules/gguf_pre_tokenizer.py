"""A GGUF file holds no splitting pattern, only the name of one that llama.cpp has built in."""

from collections.abc import Iterator

from migrator.formats.gguf import keys
from migrator.readers.llama_cpp.defaults import BPE_MODELS
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.gguf_checked import CONVERT, gguf_of
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file, reading = gguf_of(checked)
    if reading.model in BPE_MODELS and not reading.pre_tokenizer:
        evidence = f"this BPE tokenizer names no pre-tokenizer in `{keys.PRE_TOKENIZER}`"
        harm = "llama.cpp splits text by a default pattern, so numbers and punctuation may get other ids"
        yield Problem(file.name, evidence, harm, f"{CONVERT}, or set it with `gguf-new-metadata --pre-tokenizer`")


RULE = Rule("a BPE tokenizer names no pre-tokenizer", "warning", find, concerns={Kind.GGUF})
