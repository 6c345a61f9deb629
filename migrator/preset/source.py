"""What `generate`, `show` and `check` start from: an expanded preset, or a tokenizer that stands in for one."""

import os
from dataclasses import dataclass, field

from migrator import resources
from migrator.errors import PresetError, TokmigError, suggest
from migrator.formats import names
from migrator.locations import sniff
from migrator.locations.locate import HUB, locate_one, own_name
from migrator.model import TokenSet
from migrator.readers.tokenizer import Tokenizer
from migrator.wording import quoted

# The formats that `generate` writes, in the order that it builds them. Each is a module in `migrator.targets`.
TARGET_NAMES = ("unified", "legacy", "v5", "tiktoken", "sentencepiece", "tekken", "gguf", "ollama", "markdown")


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
    # What the preset does that its author may not expect, whatever the target.
    notes: list[str] = field(default_factory=list)


def preset_path(path: str) -> str | None:
    """The preset file that `path` means, if it means one. A file or a tokenizer folder beats a built-in name."""
    if os.path.isfile(path):
        is_preset = not names.belongs_to_tokenizer(os.path.basename(path)) and sniff.format_of(path) == sniff.PRESET
        return path if is_preset else None
    built_in = resources.presets().get(path)
    is_tokenizer = os.path.isdir(path) and not names.MARKERS.isdisjoint(os.listdir(path))
    return str(built_in) if built_in and not is_tokenizer else None


def open_source(path: str, base_path: str | None = None) -> Source:
    from migrator.preset import expand, extraction, layers

    inputs = []

    def tokenizer_at(where: str) -> Tokenizer:
        location = locate_one(where)
        inputs.extend([location.directory] if location.directory else [])
        return Tokenizer.of(location.open())

    if file := preset_path(path):
        name, found = os.path.splitext(os.path.basename(file))[0], layers.load(file)
    elif not (path.startswith(HUB) or os.path.exists(path)):
        raise TokmigError("this is no file, folder or built-in preset", path, suggest(path, resources.presets()))
    else:
        name, tokenizer = own_name(path), tokenizer_at(path)
        if base_path is None:
            objects, targets = extraction.spelt_as_objects(tokenizer), extraction.own_targets(tokenizer)
            base = tokenizer if tokenizer.has_vocabulary else None
            return Source(name, tokenizer.tokens, base, as_objects=objects, targets=targets, inputs=inputs)
        found = [layers.Layer(preset := extraction.preset_for(tokenizer), path, wrap=preset.wrap)]
        preset.config.pop(names.CLASS, None)  # the class belongs to the base's vocabulary

    if base_path is None and (layer := layers.last_with(found, "base")):
        written = layer.preset.base or ""
        base_path = written if written.startswith(HUB) else layer.beside(written)
        if not (written.startswith(HUB) or os.path.exists(base_path)):
            hint = f"It is relative to the preset; for a Hub model, write {HUB}org/name"
            raise PresetError(f"there is no folder {quoted(base_path)}", layer.place("base"), hint)
    base = tokenizer_at(base_path) if base_path else None
    tokens, renames, initial_words, notes = expand.expansion_of(found, base)
    objects = layers.latest(found, "as_objects") or []
    for word in objects:
        if word not in (known := [*tokens.roles, "list"]) and (layer := layers.last_with(found, "as_objects")):
            raise PresetError(f"{quoted(word)} is not a role", layer.place("as_objects"), suggest(word, known))
    for index, target in enumerate(found[-1].preset.targets):
        if target not in TARGET_NAMES:
            raise PresetError(
                f"there is no target {quoted(target)}", found[-1].place("targets", index), suggest(target, TARGET_NAMES)
            )
    # A base given from outside asks for a release, whatever the preset would write without one.
    targets = [] if base_path and not layers.last_with(found, "base") else found[-1].preset.targets
    base = base if base and base.has_vocabulary else None
    return Source(name, tokens, base, renames, objects, targets, inputs, initial_words=initial_words, notes=notes)
