"""llama.cpp checks a vocabulary's lists as it loads them, and needs every part of a split model."""

from collections.abc import Iterator

from migrator.formats.gguf import keys
from migrator.formats.gguf.folder import GgufFolder
from migrator.readers.llama_cpp.load_faults import load_faults
from migrator.readers.llama_cpp.reader import read_gguf
from migrator.rules.support.checked_folder import CheckedFolder
from migrator.rules.support.gguf_checked import CONVERT
from migrator.rules.support.kinds import Kind
from migrator.rules.support.rule import Problem, Rule
from migrator.wording import quoted, some

_HARM = "llama.cpp cannot load the model"


def find(checked: CheckedFolder) -> Iterator[Problem]:
    file = checked.folder
    assert isinstance(file, GgufFolder)
    _ = file.headers  # which raises if a later part is cut off
    if file.missing_parts:
        yield Problem(file.name, f"the model is split, and lacks {some(file.missing_parts)}", _HARM, "Get every part")
    if file.has_tokenizer:
        yield from (Problem(file.name, fault, _HARM, CONVERT) for fault in load_faults(read_gguf(file)))
    elif (model := file.header.get(keys.MODEL, str)) not in (None, "none", "no_vocab"):
        yield Problem(
            file.name, f"the tokenizer is of the kind {quoted(model)}, and has no `{keys.TOKENS}`", _HARM, CONVERT
        )


RULE = Rule("llama.cpp refuses the file's tokenizer, or a part is missing", "error", find, concerns={Kind.GGUF})
