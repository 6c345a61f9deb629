"""A later release builds on an earlier one's trained model, and so on a base that holds its parents' work already."""

from typing import NamedTuple

from migrator.formats.reserved_slots import is_reserved_slot
from migrator.preset.layers import Budget, Layer, Spec
from migrator.preset.numbering import Numbering


class History(NamedTuple):
    """The base was made from the first `layers`. `spent` are the names that those renamed, removed or took as slots."""

    layers: int = 0
    spent: frozenset[str] = frozenset()


def history_of(layers: list[Layer], base: Numbering) -> History:
    """The longest run of ancestors whose outcome, by the tokens' names, is what the base has."""
    found, budget = History(), Budget()
    made: set[str] = set()
    gone: set[str] = set()
    in_slots: set[str] = set()
    for count, layer in enumerate(layers[:-1], 1):
        preset = layer.preset
        entries = [*budget.specs(layer, "tokens"), *(Spec(item, layer, "roles") for item in preset.roles.values())]
        renamed = [Spec(item, layer, "rename") for item in preset.rename.values()]
        dropped = [*Budget().specs(layer, "remove"), *(Spec(name, layer, "rename") for name in preset.rename)]
        new, old = _texts([*entries, *renamed]), _texts(dropped)
        made, gone = (made | new) - old, (gone - new) | old
        in_slots |= _texts([spec for spec in entries if spec.entry.id == "free"])
        missing = {text for text in made if not base.has(text)}
        only_slots_are_missing = len(missing) <= len(in_slots) and all(
            is_reserved_slot(text) and text not in in_slots for text in missing
        )
        if only_slots_are_missing and not any(text in base.tokens for text in gone):
            found = History(count, frozenset(gone | missing))
    return found


def _texts(specs: list[Spec]) -> set[str]:
    budget = Budget()
    return {text for spec in specs for text in budget.counted(spec).texts()}
