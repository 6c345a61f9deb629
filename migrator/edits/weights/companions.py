"""The other files that a model needs to load and run. Whatever is not known to be needed is left behind."""

import os
import re
from collections.abc import Iterator

import msgspec

from migrator.errors import FileError, TokmigError
from migrator.formats import jsontext
from migrator.formats.folder import File, Folder
from migrator.formats.large_file import LargeFile

_MODULES = "modules.json"
_NEEDED_FILE = re.compile(
    r"(?i:licen[cs]e|notice|copying|use_policy)[\w.-]*"
    r"|modules\.json|config_sentence_transformers\.json|sentence_\w+_config\.json"
    r"|(\w*(processor|extractor)|audio_tokenizer)_config\.json"
)
# What a processor, or `generate`, loads from a folder of its own.
_NEEDED_FOLDER = re.compile(r"\w+_(tokenizer|processor)|custom_generate")
_NEVER = re.compile(r"(^|/)(\.|__pycache__/)|\.(onnx|ot|h5|msgpack)$")


class _Module(msgspec.Struct):
    """One step of a sentence-transformers model."""

    path: str = ""
    type: str = ""


def companions(folder: Folder) -> dict[str, LargeFile]:
    modules = _modules(folder)
    found = {name: file for name, file in folder.others.items() if _NEEDED_FILE.fullmatch(name)}
    tops = {name.split("/")[0] for name in folder.others}
    for top in sorted(tops):
        if _NEEDED_FOLDER.fullmatch(top) or any(module.path.split("/")[0] == top for module in modules):
            found |= {name: file for name, file in _files_under(folder, top) if not _NEVER.search(name)}
    found |= _own_code(folder, " ".join(module.type for module in modules))
    return {name: file for name, file in found.items() if not os.path.isdir(file.place)}


def refuse_modules_by_token(folder: Folder, found: dict[str, LargeFile], size: int) -> None:
    """A sparse encoder's later steps have a number for each token too."""
    for module in _modules(folder):
        name = f"{module.path}/config.json"
        if "sparse" in module.type.lower() and name in found and size in _whole(found[name], name).json.values():
            cause = f"this sentence-transformers module is built for {size} tokens, and tokmig cannot grow it"
            raise TokmigError(cause, found[name].place, "Give the new tokens reserved slots, with `id: free`")


def _whole(file: LargeFile, name: str) -> File:
    return File(name, file.place, file.path)


def _modules(folder: Folder) -> list[_Module]:
    if _MODULES not in folder.others:
        return []
    file = _whole(folder.others[_MODULES], _MODULES)
    try:
        return msgspec.json.decode(file.text, type=list[_Module])
    except msgspec.ValidationError:
        pass
    except (msgspec.DecodeError, RecursionError):
        jsontext.explain(file.data, file.place)
    cause = "sentence-transformers needs a list of modules here, each with its `path` and `type` as text"
    raise FileError(cause, file.place, "Save the model again")


def _files_under(folder: Folder, top: str) -> Iterator[tuple[str, LargeFile]]:
    """A folder on the Hub lists the files below it; one on disk lists only its own entries."""
    yield from ((name, file) for name, file in folder.others.items() if name.startswith(f"{top}/"))
    if top not in folder.others:
        return
    root = folder.others[top].place
    if os.path.islink(root) and os.path.isdir(root):
        raise FileError("this is a link to a folder, which tokmig does not copy", root, "Replace it with a copy")
    for parent, _, files in os.walk(root):
        for path in sorted(os.path.join(parent, name) for name in files):
            yield f"{top}/{os.path.relpath(path, root)}".replace(os.sep, "/"), LargeFile.at(path)


def _own_code(folder: Folder, module_types: str) -> dict[str, LargeFile]:
    """The Python files that an `auto_map` or a module names, and those that these import. Scripts stay behind."""
    code = {name: file for name, file in folder.others.items() if name.endswith(".py") and "/" not in name}
    configs = [folder.json(name) for name in folder.files if name.endswith("config.json")] if code else []
    sections = [value for config in configs for value in (config, *config.values()) if isinstance(value, dict)]
    references = [
        module_types,
        *(str(one.get(key, "")) for one in sections for key in ("auto_map", "custom_pipelines")),
    ]
    references += [_imports(file) for name, file in folder.files.items() if code and name.endswith(".py")]
    found = {}
    while references:
        for word in re.findall(r"[\w-]+", references.pop()):
            if (name := f"{word}.py") in code and name not in found:
                found[name] = code[name]
                references.append(_imports(_whole(code[name], name)))
    return found


def _imports(file: File) -> str:
    statements = re.findall(rb"^[ \t]*(?:from|import) [^\n(]*(?:\([^)]*\))?", file.data, re.MULTILINE)
    return b" ".join(statements).decode(errors="replace")
