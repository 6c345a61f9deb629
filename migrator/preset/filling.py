"""`fill` and `pad_to_multiple_of`: no id is left empty."""

from migrator.errors import PresetError
from migrator.preset.layers import Budget, Layer, last_with, latest
from migrator.preset.numbering import Numbering
from migrator.wording import quoted

_HINT = 'Name them with `fill: "<|unused_{id}|>"`'


def fill(numbering: Numbering, layers: list[Layer], budget: Budget) -> None:
    """Goes by the last `fill` and `pad_to_multiple_of` in these layers."""
    filler, padder = last_with(layers, "fill"), last_with(layers, "pad_to_multiple_of")
    padding_place = padder.place("pad_to_multiple_of") if padder else ""
    if numbering.start is None:
        if padder:
            raise PresetError("padding needs ids", padding_place, "Give `first_id` or `base`")
        return
    taken = sorted(token_id for token_id in numbering.owners if token_id >= numbering.start)
    end = taken[-1] + 1 if taken else numbering.start
    rounded = end + -end % (latest(layers, "pad_to_multiple_of") or 1)
    if not (empty := rounded - numbering.start - len(taken)):
        return
    if filler is None:
        for expected, token_id in enumerate(taken, numbering.start):
            if token_id != expected:
                _refuse_removal_at(numbering, expected, token_id)
                cause = f"ids {expected} to {token_id - 1} would be empty, and loaders close such a gap silently"
                pin = numbering.pins.get(token_id)
                raise PresetError(cause, pin.place("id") if pin else layers[-1].path, _HINT)
        raise PresetError(f"padding would leave the ids from {end} empty", padding_place, _HINT)
    name, place = filler.preset.fill or "", filler.place("fill")
    budget.spend(empty, empty * (len(name) + len(str(rounded))), place)
    for token_id in range(numbering.start, rounded):
        if token_id not in numbering.owners:
            if numbering.has(text := name.replace("{id}", str(token_id))):
                raise PresetError(f"`fill` would make {quoted(text)}, which is already a token", place)
            numbering.put_filler(text, token_id)


def _refuse_removal_at(numbering: Numbering, empty_id: int, next_id: int) -> None:
    for text, (token_id, spec) in numbering.removed.items():
        if token_id == empty_id:
            follower = quoted(numbering.owners[next_id])
            hint = "Give it a reserved name under `rename` instead, or remove the tokens after it too"
            raise spec.error(f"{quoted(text)} cannot be removed: {follower} would move from id {next_id}", hint)
