"""A preset file and those that it extends, each with what is needed to point at a line in it."""

import math
import os
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from migrator import limits, resources
from migrator.errors import LimitError, PresetError, suggest
from migrator.formats import jsontext
from migrator.preset import yaml_tree
from migrator.preset.ranges import Pattern
from migrator.preset.schema import Entry, Preset
from migrator.preset.validation import validated
from migrator.preset.yaml_tree import Node
from migrator.wording import quoted


@dataclass
class Layer:
    """`wrap` is the layer's own, or else the one that it inherits."""

    preset: Preset
    path: str
    root: Node | None = None
    wrap: str | None = None

    def place(self, *keys: str | int) -> str:
        node = self.root
        for key in keys:
            if node and isinstance(node.value, dict) and key in node.value:
                node = node.value[key][1]
            elif node and isinstance(node.value, list) and isinstance(key, int):
                node = node.value[key]
        return node.place if node else self.path

    def beside(self, name: str) -> str:
        return os.path.normpath(os.path.join(os.path.dirname(self.path), os.path.expanduser(name)))


def layer_of(text: str, path: str) -> Layer:
    if text.lstrip()[:15].lower().startswith(("<!doctype html", "<html")):
        raise PresetError("this is an HTML page, not a preset", f"{path}:1:1", "Download the raw file")
    root = yaml_tree.parse(text, path)
    layer = Layer(validated(root), path, root)
    for key, mark in (("wrap", "{}"), ("fill", "{id}")):
        value = getattr(layer.preset, key)
        if value is not None and value.count(mark) != 1:
            raise PresetError(f"`{key}` must hold {mark} once", layer.place(key))
    if len(layer.preset.split_pattern or "") > limits.PATTERN_CHARACTERS:
        cause = f"`split_pattern` is longer than the limit of {limits.PATTERN_CHARACTERS:,} characters"
        raise LimitError(cause, layer.place("split_pattern"))
    layer.wrap = layer.preset.wrap
    return layer


def load(path: str) -> list[Layer]:
    """The most distant ancestor first."""
    layers = [_read(path)]
    while name := layers[0].preset.extends:
        child, built_in = layers[0], resources.presets()
        place = child.place("extends")
        path = str(built_in[name]) if name in built_in else child.beside(name)
        if not os.path.isfile(path):
            raise PresetError(f"{quoted(name)} is neither a built-in preset nor a file", place, suggest(name, built_in))
        if any(os.path.samefile(path, layer.path) for layer in layers):
            raise PresetError("the presets extend each other in a circle", place)
        if len(layers) > limits.EXTENDS_DEPTH:
            raise LimitError(f"`extends` goes deeper than the limit of {limits.EXTENDS_DEPTH}", place)
        layers.insert(0, _read(path))
    for parent, child in pairwise(layers):
        child.wrap = child.wrap or parent.wrap
    return layers


def last_with(layers: list[Layer], key: str) -> Layer | None:
    return next((layer for layer in reversed(layers) if getattr(layer.preset, key) not in (None, [])), None)


def latest(layers: list[Layer], key: str) -> Any:
    layer = last_with(layers, key)
    return layer and getattr(layer.preset, key)


def _read(path: str) -> Layer:
    with open(path, "rb") as stream:
        data = stream.read(limits.PRESET_BYTES + 1)
    if len(data) > limits.PRESET_BYTES:
        raise LimitError(f"the preset is over the limit of {limits.PRESET_BYTES // limits.MEGABYTE} MB", path)
    if data.startswith(jsontext.LFS_POINTER):
        raise jsontext.pointer_error(path)
    return layer_of(jsontext.to_text(data, path), path)


def _many(value: Any) -> list[Any]:
    return [] if value is None else value if isinstance(value, list) else [value]


class Spec:
    """A token entry at its place in a layer. Its size is known before it is expanded."""

    def __init__(self, item: str | Entry, layer: Layer, *keys: str | int) -> None:
        self.entry = entry = Entry(token=item) if isinstance(item, str) else item
        self.layer, self._keys = layer, keys
        if [entry.token, entry.literal, entry.repeat].count(None) != 2:
            raise self.error("an entry needs exactly one of `token`, `literal` and `repeat`")
        if (entry.repeat is None) != (entry.times is None):
            raise self.error("`repeat` and `times` go together")
        if entry.listed and entry.special is False:
            raise self.error("a listed token must be special, since loaders disagree otherwise", key="listed")
        try:
            self._patterns = [Pattern(text) for text in _many(entry.token)]
        except ValueError as error:
            raise self.error(str(error), key="token") from None
        wrap = len(layer.wrap or "")
        sizes = [(pattern.count, pattern.longest + wrap * pattern.is_bare) for pattern in self._patterns]
        sizes += [(1, len(text)) for text in _many(entry.literal)]
        sizes += [(1, len(entry.repeat or "") * times) for times in _many(entry.times)]
        if not sizes:
            raise self.error("this entry names no token", "If it is the text [], put it in double quotes")
        if max(length for _, length in sizes) > limits.TOKEN_CHARACTERS:
            raise LimitError(
                f"a token is longer than the limit of {limits.TOKEN_CHARACTERS:,} characters", self.place()
            )
        self.count, self.characters = sum(count for count, _ in sizes), sum(map(math.prod, sizes))
        if len(entry.init or "") > limits.TOKEN_CHARACTERS:
            cause = f"`init` is longer than the limit of {limits.TOKEN_CHARACTERS:,} characters"
            raise LimitError(cause, self.place("init"))
        self.characters += self.count * len(entry.init or "")  # the words are encoded for each token

    def place(self, key: str = "") -> str:
        return self.layer.place(*self._keys, key)

    def error(self, cause: str, hint: str = "", key: str = "") -> PresetError:
        return PresetError(cause, self.place(key), hint)

    def texts(self, wrapped: bool = True) -> list[str]:
        found: list[str] = []
        for pattern in self._patterns:
            before, _, after = (self.layer.wrap if wrapped and self.layer.wrap and pattern.is_bare else "").partition(
                "{}"
            )
            found += [before + text + after for text in pattern]
        return found + _many(self.entry.literal) + [self.entry.repeat * times for times in _many(self.entry.times)]


class Budget:
    """Counts tokens against the limits before they are made."""

    def __init__(self) -> None:
        self._count = self._characters = 0

    def spend(self, count: int, characters: int, place: str) -> None:
        self._count, self._characters = self._count + count, self._characters + characters
        if self._count > limits.TOKENS:
            amount = f"{self._count:,}" if self._count < 10**18 else "far too many"
            raise LimitError(f"this makes {amount} tokens, past the limit of {limits.TOKENS:,}", place)
        if self._characters > limits.ALL_TOKEN_CHARACTERS:
            raise LimitError(f"the tokens' text is past the limit of {limits.ALL_TOKEN_CHARACTERS:,} characters", place)

    def counted(self, spec: Spec) -> Spec:
        self.spend(spec.count, spec.characters, spec.place())
        return spec

    def specs(self, layer: Layer, key: str) -> list[Spec]:
        return [self.counted(Spec(item, layer, key, i)) for i, item in enumerate(getattr(layer.preset, key))]
