"""Who still reads `special_tokens_map.json` and `added_tokens.json`."""

from enum import Enum

from migrator.formats import names
from migrator.formats.folder import Folder


class Consumer(Enum):
    OLLAMA = f"Ollama reads it beside {names.SENTENCEPIECE}"
    LLAMA_CPP = "llama.cpp's converter reads it beside this kind of vocabulary"
    EXPORT_RUNTIMES = "fastembed and ExecuTorch read it beside an exported model"


def consumers_of(name: str, folder: Folder) -> list[Consumer]:
    """Those that read this legacy file, given what else the folder holds."""
    has_pieces = any(other in folder for other in names.SENTENCEPIECE_NAMES)
    is_exported = any(other == "onnx" or other.endswith((".onnx", ".pte")) for other in folder.others)
    reads = {
        Consumer.OLLAMA: names.SENTENCEPIECE in folder,
        Consumer.LLAMA_CPP: name == names.ADDED and (has_pieces or names.TOKENIZER not in folder),
        Consumer.EXPORT_RUNTIMES: name == names.MAP and is_exported,
    }
    return [consumer for consumer in Consumer if reads[consumer]]
