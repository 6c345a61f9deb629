"""What `generate`, `show` and `check` start from: an expanded preset, or a tokenizer that stands in for one."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from migrator import resources
from migrator.errors import PresetError, TokmigError, suggest
from migrator.formats import jsontext, names
from migrator.formats.folder import Folder
from migrator.formats.gguf.folder import GgufFolder
from migrator.locations import sniff
from migrator.locations.locate import HUB, locate_one, own_name
from migrator.model import TokenSet
from migrator.readers.llama_cpp.tokenizer import AnyTokenizer, GgufTokenizer, tokenizer_of
from migrator.readers.tokenizer import Tokenizer
from migrator.wording import quoted

if TYPE_CHECKING:
    from migrator.preset.layers import Layer

# The formats that `generate` writes, in the order that it builds them. Each is a module in `migrator.targets`.
TARGET_NAMES = (
    "unified",
    "legacy",
    "v5",
    "tokenizers-v2",
    "tiktoken",
    "sentencepiece",
    "tekken",
    "gguf",
    "ollama",
    "markdown",
)


@dataclass
class Source:
    """`renames` are those that the base's files need. `inputs` are the folders that were read."""

    name: str
    tokens: TokenSet
    base: Tokenizer | None = None
    renames: dict[str, str] = field(default_factory=dict)
    as_objects: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    # `--weights`, and by token the words whose rows its own starts from.
    weights: bool = False
    initial_words: dict[str, str] = field(default_factory=dict)
    # `--onto`: the path of a GGUF file.
    onto: str | None = None
    # The GGUF file that the tokens came from or build on. No release can be made of one, so it is not `base`.
    gguf_base: GgufTokenizer | None = None
    # Where a base has only a Git LFS pointer for its vocabulary, and so gives no release: what to tell of that.
    missing_download: TokmigError | None = None
    # What the preset does that its author may not expect, whatever the target.
    notes: list[str] = field(default_factory=list)

    def build_on(self, base: AnyTokenizer | None) -> None:
        self.base = base if isinstance(base, Tokenizer) and base.has_vocabulary else None
        self.gguf_base = base if isinstance(base, GgufTokenizer) else None
        if isinstance(base, Tokenizer) and not self.base:
            pointers = (
                file for name, file in base.folder.files.items() if names.is_vocabulary(name) and file.is_pointer
            )
            self.missing_download = next((jsontext.pointer_error(file.place) for file in pointers), None)


def preset_path(path: str) -> str | None:
    """The preset file that `path` means, if it means one. A file or a tokenizer folder beats a built-in name."""
    if os.path.isfile(path):
        is_preset = not names.belongs_to_tokenizer(os.path.basename(path)) and sniff.format_of(path) == sniff.PRESET
        return path if is_preset else None
    built_in = resources.presets().get(path)
    is_tokenizer = os.path.isdir(path) and not names.MARKERS.isdisjoint(os.listdir(path))
    return str(built_in) if built_in and not is_tokenizer else None


def open_source(path: str, base_path: str | None = None, onto: str | None = None, to_release: bool = False) -> Source:
    """With `to_release`, a tokenizer that stands in for the preset is completed as a base would be."""
    from migrator.preset import expand, extraction, layers, slips

    source = Source(own_name(path), TokenSet(), onto=onto)
    if file := preset_path(path):
        source.name, found = os.path.splitext(os.path.basename(file))[0], layers.load(file)
    elif not (path.startswith(HUB) or os.path.exists(path)):
        raise TokmigError("this is no file, folder or built-in preset", path, suggest(path, resources.presets()))
    elif base_path is None:
        tokenizer = _open_base(path, source, []) if to_release else tokenizer_of(_open_folder(path, source))
        source.tokens = tokenizer.tokens
        source.build_on(tokenizer)
        source.as_objects, source.targets = extraction.spelt_as_objects(tokenizer), extraction.own_targets(tokenizer)
        return source
    else:
        preset = extraction.preset_for(tokenizer_of(_open_folder(path, source)))
        preset.config.pop(names.CLASS, None)  # the class belongs to the base's vocabulary
        found = [layers.Layer(preset, path, wrap=preset.wrap)]

    if to_release and layers.last_with(found, "chat_template"):
        from migrator.templating import sandbox

        sandbox.start_early()  # its start-up then overlaps the reading of the base
    source.notes += slips.slips_in(found)
    own_base = layers.last_with(found, "base")
    # A base given from outside asks for a release, whatever the preset would write without one.
    source.targets = [] if base_path and not own_base else _targets(found[-1])
    if own_base and not base_path:
        base_path = _base_path(own_base)
    if not base_path and layers.latest(found, "first_id") is None:
        base_path = onto
    base = _open_base(base_path, source, found) if base_path else None
    source.build_on(base)
    source.tokens, source.renames, source.initial_words, notes = expand.expansion_of(found, base)
    source.notes += notes
    if layer := layers.last_with(found, "as_objects"):
        source.as_objects = _as_objects(layer, source.tokens)
    return source


def _open_folder(path: str, source: Source) -> Folder:
    location = locate_one(path)
    folder = location.open_any()
    # The folder that a GGUF file lies in may well take the output.
    if location.directory and not isinstance(folder, GgufFolder):
        source.inputs.append(location.directory)
    return folder


def _open_base(path: str, source: Source, found: list["Layer"]) -> AnyTokenizer:
    from migrator.preset import bare_base, layers

    folder = _open_folder(bare_base.trained_file_in(path), source)
    if not isinstance(folder, GgufFolder):
        config = {key: value for layer in found for key, value in layer.preset.config.items()}
        folder, notes = bare_base.completed(
            folder, path, layers.latest(found, "split_pattern"), config.get(names.CLASS)
        )
        source.notes += notes
    return tokenizer_of(folder)


def _base_path(layer: "Layer") -> str:
    written = layer.preset.base or ""
    if written.startswith(HUB):
        return written
    if not os.path.exists(path := layer.beside(written)):
        hint = f"It is relative to the preset; for a Hub model, write {HUB}org/name"
        raise PresetError(f"there is no folder {quoted(path)}", layer.place("base"), hint)
    return path


def _targets(layer: "Layer") -> list[str]:
    for index, target in enumerate(layer.preset.targets):
        if target not in TARGET_NAMES:
            hint = suggest(target, TARGET_NAMES)
            raise PresetError(f"there is no target {quoted(target)}", layer.place("targets", index), hint)
    return layer.preset.targets


def _as_objects(layer: "Layer", tokens: TokenSet) -> list[str]:
    known = [*tokens.roles, "list"]
    for word in layer.preset.as_objects:
        if word not in known:
            raise PresetError(f"{quoted(word)} is not a role", layer.place("as_objects"), suggest(word, known))
    return layer.preset.as_objects
