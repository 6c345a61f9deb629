"""`fill` and `pad_to_multiple_of`: no id is left empty."""

from migrator.errors import PresetError
from migrator.preset.layers import Budget, Layer, last_with, latest
from migrator.preset.ledger import Ledger
from migrator.wording import quoted

_HINT = 'Name them with `fill: "<|unused_{id}|>"`'


def fill(ledger: Ledger, layers: list[Layer], budget: Budget) -> None:
    filler, padder = last_with(layers, "fill"), last_with(layers, "pad_to_multiple_of")
    padding_place = padder.place("pad_to_multiple_of") if padder else ""
    if ledger.start is None:
        if padder:
            raise PresetError("padding needs ids", padding_place, "Give `first_id` or `base`")
        return
    taken = sorted(token_id for token_id in ledger.owners if token_id >= ledger.start)
    end = taken[-1] + 1 if taken else ledger.start
    rounded = end + -end % (latest(layers, "pad_to_multiple_of") or 1)
    if not (empty := rounded - ledger.start - len(taken)):
        return
    if filler is None:
        for expected, token_id in enumerate(taken, ledger.start):
            if token_id != expected:
                cause = f"ids {expected} to {token_id - 1} would be empty, and loaders close such a gap silently"
                pin = ledger.pins.get(token_id)
                raise PresetError(cause, pin.place("id") if pin else layers[-1].path, _HINT)
        raise PresetError(f"padding would leave the ids from {end} empty", padding_place, _HINT)
    name, place = filler.preset.fill or "", filler.place("fill")
    budget.spend(empty, empty * (len(name) + len(str(rounded))), place)
    for token_id in range(ledger.start, rounded):
        if token_id not in ledger.owners:
            if ledger.has(text := name.replace("{id}", str(token_id))):
                raise PresetError(f"`fill` would make {quoted(text)}, which is already a token", place)
            ledger.put_filler(text, token_id)
