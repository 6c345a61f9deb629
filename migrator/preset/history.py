"""A later release builds on an earlier one's trained model, and so on a base that holds its parents' work already."""

from typing import NamedTuple

from migrator.formats.reserved_slots import is_reserved_slot
from migrator.preset.layers import Budget, Layer, Spec
from migrator.preset.numbering import Numbering


class History(NamedTuple):
    """The base was made from the first layers. `spent` are the names that it lacks because of them."""

    # For each of those layers, the names that it renames or removes. A later one may use such a name again.
    dropped: tuple[set[str], ...] = ()
    spent: frozenset[str] = frozenset()

    def outdated_in(self, index: int) -> frozenset[str]:
        """The names in that layer whose tokens the base no longer has under them."""
        return self.spent.union(*self.dropped[index:]) if index < len(self.dropped) else frozenset()


def history_of(layers: list[Layer], base: Numbering) -> History:
    """The longest run of ancestors whose outcome, by the tokens' names, is what the base has."""
    found, budget = History(), Budget()
    made: set[str] = set()
    gone: set[str] = set()
    in_slots: set[str] = set()
    dropped_by_layer: list[set[str]] = []
    for layer in layers[:-1]:
        preset = layer.preset
        entries = [*budget.specs(layer, "tokens"), *(Spec(item, layer, "roles") for item in preset.roles.values())]
        renamed = [Spec(item, layer, "rename") for item in preset.rename.values()]
        dropped = [*Budget().specs(layer, "remove"), *(Spec(name, layer, "rename") for name in preset.rename)]
        new, old = _texts([*entries, *renamed]), _texts(dropped)
        dropped_by_layer.append(old)
        made, gone = (made | new) - old, (gone - new) | old
        in_slots |= _texts([spec for spec in entries if spec.entry.id == "free"])
        missing = {text for text in made if not base.has(text)}
        only_slots_are_missing = len(missing) <= len(in_slots) and all(
            is_reserved_slot(text) and text not in in_slots for text in missing
        )
        # Names that have only changed places look the same before and after.
        only_reuses_names = bool(made) and made <= set().union(*dropped_by_layer)
        if only_slots_are_missing and not only_reuses_names and not any(text in base.tokens for text in gone):
            found = History(tuple(dropped_by_layer), frozenset(gone | missing))
    return found


def _texts(specs: list[Spec]) -> set[str]:
    budget = Budget()
    return {text for spec in specs for text in budget.counted(spec).texts()}
