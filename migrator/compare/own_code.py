"""The files, of any name, that a repository's own tokenizer code may import or open."""

import re

from migrator.formats.folder import File, Folder
from migrator.readers.transformers import classes

_WEIGHTS = (".safetensors", ".bin", ".pt", ".pth", ".ckpt", ".h5", ".msgpack", ".onnx", ".gguf")


def with_own_files(folder: Folder) -> Folder:
    """The folder with those among its files: each that the config or such code names."""
    if not classes.has_own_code(folder):
        return folder
    files = dict(folder.files)
    modules = " ".join(f"import {module}" for module in re.findall(r"(\w+)\.\w+", str(classes.own_classes(folder))))
    texts = [modules, *(file.text for name, file in files.items() if name.endswith(".py"))]
    for text in texts:  # which grows as modules are found
        for name, other in folder.others.items():
            if name not in files and _is_named(name, text):
                files[name] = File(name, other.place, other.path)
                texts += [files[name].text] if name.endswith(".py") else []
    return Folder(folder.place, files, folder.others)


def _is_named(name: str, code: str) -> bool:
    if name.endswith(".py"):
        return re.search(rf"(import |from \.?){re.escape(name[:-3])}\b", code) is not None
    is_data = "." in name and not name.endswith(_WEIGHTS)
    return is_data and (f'"{name}"' in code or f"'{name}'" in code)
