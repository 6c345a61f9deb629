"""T5, which appends its sentinels to the pieces, counting down."""

from collections.abc import Iterable
from typing import Any

from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.families.family import Call, Family
from migrator.readers.transformers.pieces import PieceLayout


def sentinel_count(call: Call) -> int:
    count = call.get("extra_ids")
    if type(count) is not int or not 0 <= count <= 100_000:
        raise LoadFailure(Cause.BAD_SETTING, "`extra_ids` is not a count of tokens", key="extra_ids")
    return count


def sentinels(count: int) -> list[str]:
    return [f"<extra_id_{number}>" for number in range(count)]


def _count_in(listed: Iterable[Any]) -> int:
    return len([item for item in listed if "<extra_id_" in str(item)])


class T5(Family):
    classes = "T5 MT5 VideoPrism"

    def arguments(self, call: Call) -> Json:
        count, listed = sentinel_count(call), _count_in(call.listed)
        if listed and count and listed != count:
            text = f"`extra_ids` is {count} but {listed} sentinels are listed"
            raise LoadFailure(Cause.BAD_SETTING, text, key="extra_ids")
        return call.values | {LIST: [*call.listed, *(() if listed else sentinels(count))]}

    def handed_to_python(self, call: Call) -> Json:
        values = super().handed_to_python(call)
        if not call.loader.imposes_prefix_space:
            del values["add_prefix_space"]
        return values

    def piece_layout(self, call: Call) -> PieceLayout:
        return PieceLayout(after=tuple(reversed(sentinels(sentinel_count(call)))) if call.cls.rust else ())

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        count = sentinel_count(call)
        known = count if call.values.get(LIST) is None else _count_in(call.listed)
        highest = vocabulary.size - 1 + count
        return {highest - i: Token(name, lstrip=True, rstrip=True) for i, name in enumerate(sentinels(known))} | stated

    def settings_for_list(self, old: Iterable[str], new: Iterable[str]) -> Json:
        before, after = _count_in(old), _count_in(new)
        return {"extra_ids": after} if before != after else {}


class Lasr(T5):
    classes = "Lasr"
    own_behaviour = "CTC decoding"

    def piece_layout(self, call: Call) -> PieceLayout:
        return PieceLayout()


FAMILIES = (T5(), Lasr())
