"""Applies a preset's files one after another, each in the order remove, rename, tokens, roles, fill.

A parent is complete before its child begins, which is why `extends` never moves an id.
"""

from collections.abc import Iterable, Iterator

from migrator.errors import did_you_mean
from migrator.formats.chat_templates import by_name
from migrator.formats.jsontext import Json
from migrator.formats.model_configs import ids_in_use
from migrator.model import STANDARD_ROLES, TokenSet
from migrator.preset import removal, roles, settings
from migrator.preset.filling import fill
from migrator.preset.history import History, history_of
from migrator.preset.layers import Budget, Layer, Spec, last_with, latest
from migrator.preset.numbering import Numbering
from migrator.preset.slots import FreeSlots
from migrator.readers.llama_cpp.tokenizer import AnyTokenizer
from migrator.wording import quoted

Rename = tuple[Spec, Spec]


class Stack:
    """`numbering` and `settings` once all the layers are applied to the base."""

    def __init__(self, layers: list[Layer], base: AnyTokenizer | None) -> None:
        self._budget = Budget()
        entries = [self._budget.specs(layer, "tokens") for layer in layers]
        self._base, self._before = base, base.tokens if base else TokenSet()
        vocabulary = base.reading.vocabulary if base and base.has_vocabulary else None
        self.numbering = Numbering(self._before, vocabulary, latest(layers, "first_id"))
        self.settings: Json = {}
        # A rename waits if its token is one that the preset goes on to make.
        self._waiting_renames: list[Rename] = []
        self._waiting_roles: dict[str, Spec] = {}
        history = history_of(layers, self.numbering) if vocabulary else History()
        for count, specs in enumerate(entries, 1):
            self.numbering.spent = history.outdated_in(count - 1)
            self._apply(layers[:count], specs, is_last=count == len(layers), is_outgrown=count < len(history.dropped))
        self.numbering.spent = history.spent
        for old, _ in self._waiting_renames:
            missing = next(text for text in old.texts() if not self.numbering.has(text))
            hint = did_you_mean(missing, self.numbering.tokens)
            raise old.error(f"there is no token {quoted(missing)} to rename", hint)
        roles.refuse_ordinary_roles(self.numbering)

    def _apply(self, layers: list[Layer], entries: list[Spec], is_last: bool, is_outgrown: bool) -> None:
        """Applies the last of `layers`; the others are its ancestors. It is outgrown if the base is a later release."""
        numbering, layer = self.numbering, layers[-1]
        self.settings = settings.with_layer(self.settings, layer, self._before.settings)
        removals = removal.remove(numbering, self._budget.specs(layer, "remove"))
        self._waiting_renames += _tried(numbering, _renames(layer, self._budget))
        self._waiting_roles |= {role: Spec(item, layer, "roles", role) for role, item in layer.preset.roles.items()}
        slots = self._free_slots(layers)
        _add(numbering, entries, slots)
        self._waiting_renames = _tried(numbering, self._waiting_renames)
        # A parent that numbers nothing has no ids to keep, and leaves its roles to a child that may.
        if is_last or numbering.start is not None:
            self._assign_roles(layers, slots)
            removal.refuse_if_named_again(numbering, removals)
        # A parent may leave its gaps for a child to fill.
        if is_last or (numbering.start is not None and last_with(layers, "fill") and not is_outgrown):
            fill(numbering, layers, self._budget)
        self._waiting_renames = _tried(numbering, self._waiting_renames)

    def _assign_roles(self, layers: list[Layer], slots: FreeSlots) -> None:
        """A null `<role>_token` under `config` takes that role from the base, unless `roles` gives it."""
        for role in {role for layer in layers for role in layer.preset.roles}:
            self.settings.pop(f"{role}_token", None)
        for role in STANDARD_ROLES:
            if f"{role}_token" in self.settings:
                self.numbering.roles.pop(role, None)
        roles.assign_roles(self.numbering, self._waiting_roles, slots)
        self._waiting_roles = {}

    def _free_slots(self, layers: list[Layer]) -> FreeSlots:
        budget = Budget()
        specs = [spec for layer in layers for spec in budget.specs(layer, "stop")]
        specs += map(budget.counted, self._waiting_roles.values())
        in_use = {*self._before.stop, *(text for spec in specs for text in spec.texts())}
        templates = by_name({**self._before.settings, **self.settings}.get("chat_template"))
        ids = ids_in_use(self._base.folder) if self._base else ()
        fill_names = [layer.preset.fill for layer in layers if layer.preset.fill]
        return FreeSlots(self.numbering, fill_names, in_use, ids, "\n".join(templates.values()))


def _add(numbering: Numbering, specs: list[Spec], slots: FreeSlots) -> None:
    seen: set[str] = set()
    # Slots are handed out last, since the other entries may make some or pin their ids.
    for spec in sorted(specs, key=lambda spec: spec.entry.id == "free"):
        texts = spec.texts()
        for text in texts:
            if text in seen:
                raise spec.error(f"{quoted(text)} is named twice under `tokens`")
            seen.add(text)
        slots.give(spec, texts)
        numbering.put_entry(spec, texts)


def _renames(layer: Layer, budget: Budget) -> Iterator[Rename]:
    for key, item in layer.preset.rename.items():
        old, new = Spec(key, layer, "rename", key), budget.counted(Spec(item, layer, "rename", key))
        if old.count != new.count:
            raise new.error(f"{old.count:,} old names and {new.count:,} new ones do not pair up")
        if new.entry.id == "free":
            raise new.error("a renamed token keeps its id", "Put an entry with `id: free` under `tokens`", "id")
        yield old, new


def _tried(numbering: Numbering, renames: Iterable[Rename]) -> list[Rename]:
    """Makes the renames whose tokens are there, and returns the others."""
    return [rename for rename in renames if not _try_rename(numbering, *rename)]


def _try_rename(numbering: Numbering, old: Spec, new: Spec) -> bool:
    olds, news = old.texts(), new.texts()
    if not all(numbering.has(text) or text in numbering.spent for text in olds):
        return False
    for before, after in zip(olds, news, strict=True):
        if before not in numbering.spent:
            numbering.rename(new, before, after)
        else:
            numbering.recall_rename(before, after)
    numbering.put(new, news)
    return True
