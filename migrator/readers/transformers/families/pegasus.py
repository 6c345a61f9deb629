"""Pegasus, which puts its masks and a hundred fillers before the pieces."""

from migrator.formats import spelling
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.families.family import Call, Family
from migrator.readers.transformers.pieces import PieceLayout


def _offset(call: Call) -> int:
    offset = call.get("offset")
    if type(offset) is not int or not 0 <= offset <= 100_000:
        raise LoadFailure(Cause.BAD_SETTING, "`offset` is not a count of tokens", key="offset")
    return offset


def _fillers(start: int, end: int) -> list[str]:
    return [f"<unk_{number}>" for number in range(start, end)]


def _sentence_mask(call: Call) -> list[str]:
    return list(filter(None, [spelling.text_of(call.get("mask_token_sent"))]))


class Pegasus(Family):
    classes = "Pegasus"

    def arguments(self, call: Call) -> Json:
        given, mask, fillers = call.values.get(LIST), _sentence_mask(call), _fillers(2, _offset(call))
        if given is None:
            listed = mask + fillers
        elif call.loader.generation == 4:
            listed = [text for text in mask if text not in given] + given
            listed += _fillers(len(listed), _offset(call) - 1)
            if len(set(listed)) < len(listed):
                raise LoadFailure(Cause.BAD_SETTING, f"`{LIST}` repeats one of Pegasus's fillers", key=LIST)
        elif call.loader.shifts_pegasus_pieces:
            listed = [text for text in mask if text not in given] + fillers
        else:
            listed = given
        is_usual = tuple(map(call.text, ("pad", "eos", "unk"))) == ("<pad>", "</s>", "<unk>")
        converts = not is_usual and self.ignores_decoder(call)
        return call.values | {LIST: listed} | ({"from_slow": True} if converts else {})

    def ignores_decoder(self, call: Call) -> bool:
        return call.cls.rust and call.loader.generation == 4

    def piece_layout(self, call: Call) -> PieceLayout:
        if call.loader.generation == 5 and not call.loader.shifts_pegasus_pieces:
            return PieceLayout()
        masks = [*_sentence_mask(call), call.text("mask")]
        if call.loader.generation == 5:
            sentence = spelling.text_of(call.values.get("mask_token_sent", "<mask_2>"))
            masks = list(
                dict.fromkeys([spelling.text_of(call.values.get("mask_token", "<mask_1>")) or "", sentence or ""])
            )
        elif not _sentence_mask(call):
            masks = []
        return PieceLayout((call.text("pad"), call.text("eos"), *filter(None, masks), *_fillers(2, _offset(call))), 2)

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        return stated | dict(enumerate(map(Token, self.piece_layout(call).before)))


FAMILIES = (Pegasus(),)
