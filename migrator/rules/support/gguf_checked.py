"""What the rules about GGUF files share."""

from migrator.formats.gguf.folder import GgufFolder
from migrator.readers.llama_cpp.reader import GgufReading, read_gguf
from migrator.rules.support.checked_folder import CheckedFolder, Unreadable

MEND = "Run `tokmig generate FOLDER --onto` this file, with the folder that it was converted from"
CONVERT = "Convert the model again, with a recent llama.cpp"


def gguf_of(checked: CheckedFolder) -> tuple[GgufFolder, GgufReading]:
    file = checked.folder
    if not (isinstance(file, GgufFolder) and file.has_tokenizer):
        raise Unreadable
    return file, read_gguf(file)
