"""Expands a preset into tokens, in the order base, rename, tokens, roles, fill."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from migrator import resources
from migrator.errors import PresetError, suggest
from migrator.files import names
from migrator.files.folder import File
from migrator.files.jsontext import Json
from migrator.loaders.arguments import template_text
from migrator.model import Token, TokenSet
from migrator.preset.layers import Layer, Spec, check_size
from migrator.preset.ledger import Ledger
from migrator.tokenizer import Tokenizer
from migrator.wording import quoted

_ROLE_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_KEYS_OF_THEIR_OWN = {names.DECODER: "tokens", names.LIST: "tokens", names.EXTRA: "roles", names.OWN_ROLES: "roles"}


def last_with(layers: list[Layer], key: str) -> Layer | None:
    return next((layer for layer in reversed(layers) if getattr(layer.preset, key) not in (None, [])), None)


def latest(layers: list[Layer], key: str) -> Any:
    layer = last_with(layers, key)
    return layer and getattr(layer.preset, key)


def expand(layers: list[Layer], base: Tokenizer | None) -> tuple[TokenSet, dict[str, str]]:
    """The tokens, and the renames (old to new) that the base's files need."""
    before = base.tokens if base else TokenSet()
    vocabulary = base.reading.vocabulary if base and base.has_vocabulary else None
    ledger = Ledger(before, vocabulary, latest(layers, "first_id"))
    steps = _Steps(layers, ledger, set(before.tokens))
    steps.apply()
    ordered = sorted(ledger.tokens, key=lambda text: ledger.ids.get(text, float("inf")))
    tokens = TokenSet(
        tokens={text: ledger.tokens[text] for text in ordered},
        ids=ledger.ids,
        roles=ledger.roles,
        listed=steps.list_in_order([*map(ledger.present_name, before.listed), *ordered]),
        stop=tuple(dict.fromkeys([*map(ledger.present_name, before.stop), *steps.existing("stop", layers)])),
        settings={**before.settings, **steps.settings},
        vocabulary_size=before.vocabulary_size if vocabulary else latest(layers, "first_id"),
    )
    return tokens, {old: new for new, old in ledger.renamed.items() if old != new}


class _Steps:
    def __init__(self, layers: list[Layer], ledger: Ledger, in_base: set[str]) -> None:
        self._layers, self._ledger, self._in_base = layers, ledger, in_base
        self._count = self._characters = 0
        self.settings = _settings(layers)

    def _counted(self, spec: Spec) -> Spec:
        self._count, self._characters = self._count + spec.count, self._characters + spec.characters
        check_size(self._count, self._characters, spec.place())
        return spec

    def _specs(self, layer: Layer, key: str) -> list[Spec]:
        return [self._counted(Spec(item, layer, key, i)) for i, item in enumerate(getattr(layer.preset, key))]

    def apply(self) -> None:
        entries = [self._specs(layer, "tokens") for layer in self._layers]
        waiting: list[tuple[Spec, Spec]] = []
        for layer, specs in zip(self._layers, entries, strict=True):
            # A rename waits if its token is one that this very preset goes on to make.
            pairs = [
                (Spec(old, layer, "rename", old), Spec(new, layer, "rename", old))
                for old, new in layer.preset.rename.items()
            ]
            waiting += [(old, new) for old, new in pairs if not self._rename(self._counted(old), new)]
            self._add(specs)
        waiting = [pair for pair in waiting if not self._rename(*pair)]
        self._assign_roles()
        self._fill()
        for old, new in waiting:
            if not self._rename(old, new):
                missing = next(text for text in old.texts() if not self._ledger.has(text))
                raise old.error(f"there is no token {quoted(missing)} to rename", self._nearest(missing))
        for role, text in self._ledger.roles.items():
            if not self._ledger.tokens[text].special:
                place = next(
                    (spec.place() for specs in entries for spec in specs if text in spec.texts()), self._layers[-1].path
                )
                raise PresetError(f"{quoted(text)} is the {role} token, and so must be special", place)

    def _nearest(self, text: str) -> str:
        hint = suggest(text, list(self._ledger.tokens)[:2000])
        return hint if hint.startswith("Did") else ""

    def _add(self, specs: list[Spec]) -> None:
        seen: set[str] = set()
        for spec in specs:
            texts = spec.texts()
            for text in texts:
                if text in seen:
                    raise spec.error(f"{quoted(text)} is named twice under `tokens`")
                seen.add(text)
            self._ledger.put(spec, texts)

    def _rename(self, old: Spec, new: Spec) -> bool:
        if old.count != new.count:
            raise new.error(f"{old.count:,} old names and {new.count:,} new ones do not pair up")
        pairs = dict(zip(old.texts(), new.texts(), strict=True))
        if not all(map(self._ledger.has, pairs)):
            return False
        self._ledger.rename(new, pairs, self._in_base)
        self._ledger.put(new, list(pairs.values()))
        return True

    def _assign_roles(self) -> None:
        ledger = self._ledger
        for key in names.ROLE_KEYS:
            if key in self.settings:
                ledger.roles.pop(key.removesuffix("_token"), None)
        ledger.continue_at_the_end()
        specs = {
            role: Spec(item, layer, "roles", role)
            for layer in self._layers
            for role, item in layer.preset.roles.items()
        }
        for role, spec in specs.items():
            if not _ROLE_NAME.fullmatch(role) or role.endswith("_token") or role.startswith("add_"):
                raise spec.error(
                    f"{quoted(role)} cannot name a role", "Use a plain word such as `eos` or `image`, without `_token`"
                )
            if spec.count != 1:
                raise spec.error(f"a role is one token, and this makes {spec.count:,}")
            if spec.entry.special is False:
                raise spec.error("a token that has a role must be special", key="special")
            text = ledger.roles[role] = ledger.present_name(spec.texts()[0])
            if text in self._in_base and not self._stated_as_ordinary(text):
                ledger.tokens[text] = replace(ledger.tokens[text], special=True)
            ledger.put(spec, [text], listed_by_default=False)
            self.settings.pop(f"{role}_token", None)

    def _stated_as_ordinary(self, text: str) -> bool:
        entries = ((layer, item) for layer in self._layers for item in layer.preset.tokens if not isinstance(item, str))
        return any(item.special is False and text in Spec(item, layer).texts() for layer, item in entries)

    def _fill(self) -> None:
        ledger, filler, padder = (
            self._ledger,
            last_with(self._layers, "fill"),
            last_with(self._layers, "pad_to_multiple_of"),
        )
        if ledger.start is None:
            if padder:
                raise PresetError("padding needs ids", padder.place("pad_to_multiple_of"), "Give `first_id` or `base`")
            return
        start = ledger.start
        end = max(max(ledger.owners, default=0) + bool(ledger.owners), start)
        rounded = end + -end % (latest(self._layers, "pad_to_multiple_of") or 1)
        empty = rounded - start - sum(token_id >= start for token_id in ledger.owners)
        if not empty:
            return
        if filler is None:
            raise self._gap(start, end, padder)
        name = filler.preset.fill or ""
        check_size(self._count + empty, self._characters + empty * (len(name) + 6), filler.place("fill"))
        for token_id in range(start, rounded):
            if token_id not in ledger.owners:
                if ledger.has(text := name.replace("{id}", str(token_id))):
                    raise PresetError(
                        f"`fill` would make {quoted(text)}, which is already a token", filler.place("fill")
                    )
                ledger.tokens[text], ledger.ids[text], ledger.owners[token_id] = Token(text), token_id, text

    def _gap(self, start: int, end: int, padder: Layer | None) -> PresetError:
        hint = 'Name them with `fill: "<|unused_{id}|>"`'
        taken = sorted(token_id for token_id in self._ledger.owners if token_id >= start)
        for expected, token_id in enumerate(taken, start):
            if token_id != expected:
                cause = f"ids {expected} to {token_id - 1} would be empty, and loaders close such a gap silently"
                pin = self._ledger.pins.get(token_id)
                return PresetError(cause, pin.place("id") if pin else self._layers[-1].path, hint)
        assert padder
        return PresetError(f"padding would leave the ids from {end} empty", padder.place("pad_to_multiple_of"), hint)

    def existing(self, key: str, layers: Iterable[Layer]) -> Iterator[str]:
        """The tokens that `stop` or `list_order` name."""
        self._count = self._characters = 0
        for spec in [spec for layer in layers for spec in self._specs(layer, key)]:
            for names_ in zip(spec.texts(), spec.texts(wrapped=False), strict=True):
                options = [self._ledger.present_name(name) for name in names_[: 1 if key == "stop" else 2]]
                text = next(filter(self._ledger.has, options), None)
                if text is None or (key == "list_order" and text not in self._ledger.listed):
                    what = "a token" if text is None else "listed"
                    raise spec.error(
                        f"`{key}` names {quoted(options[0])}, which is not {what}",
                        self._nearest(options[0]) if text is None else "",
                    )
                if text not in self._ledger.tokens:
                    self._ledger.ids[text] = self._ledger.id_of(text) or 0
                yield text

    def list_in_order(self, usual: list[str]) -> tuple[str, ...]:
        layer = last_with(self._layers, "list_order")
        wanted = self.existing("list_order", [layer] if layer else [])
        return tuple(text for text in dict.fromkeys([*wanted, *usual]) if text in self._ledger.listed)


def _settings(layers: list[Layer]) -> Json:
    settings: Json = {}
    for layer in layers:
        for key, value in layer.preset.config.items():
            if ((key in _KEYS_OF_THEIR_OWN and value not in ({}, [])) or key == names.DECODER) or (
                key in names.ROLE_KEYS and value is not None
            ):
                home = _KEYS_OF_THEIR_OWN.get(key, "roles")
                raise PresetError(
                    f"`{key}` is written from `{home}`", layer.place("config", key), f"Put it under `{home}`"
                )
            settings[key] = _merged(settings.get(key), value)
        if layer.preset.chat_template is not None:
            settings["chat_template"] = _chat_template(layer.preset.chat_template, layer)
    return settings


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _chat_template(value: str, layer: Layer) -> str:
    if "{{" in value or "{%" in value:
        return value
    built_in = resources.chat_templates()
    path = str(built_in[value]) if value in built_in else layer.beside(value)
    if not (path.endswith((".jinja", ".j2", ".jinja2")) and os.path.isfile(path)):
        cause = f"{quoted(value)} is no built-in template, .jinja file or Jinja text"
        raise PresetError(cause, layer.place("chat_template"), suggest(value, built_in))
    return template_text(File(names.TEMPLATE, path, path.__str__))
