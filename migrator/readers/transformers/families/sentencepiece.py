"""SentencePiece classes whose ids are the positions of the pieces."""

from migrator.formats.jsontext import Json
from migrator.formats.vocabulary import Vocabulary
from migrator.readers.transformers.declared import Declared
from migrator.readers.transformers.families.family import Call, Family, Table, add_again, with_default_list
from migrator.readers.transformers.pieces import PieceLayout, PieceVocabulary


class Plain(Family):
    classes = "Barthez BigBird"
    usual_unknown_id = 100


class DebertaV2(Family):
    classes = "DebertaV2"

    def unknown_id(self, call: Call, unknown: str, vocabulary: Vocabulary) -> int:
        if (found := vocabulary.id_of(unknown)) is not None:
            return found
        if isinstance(vocabulary, PieceVocabulary):
            return vocabulary.model.unknown_id
        stated = call.get("unk_id")
        return stated if type(stated) is int else 1


class Albert(Family):
    classes = "Albert FNet"

    def piece_layout(self, call: Call) -> PieceLayout:
        return PieceLayout(parts_number_and_comma=call.cls.rust and call.loader.generation == 4)


class XLNet(Albert):
    classes = "XLNet"
    own_behaviour = "its own type id for padding"

    def arguments(self, call: Call) -> Json:
        return with_default_list(call, ["<eop>", "<eod>"])


class Reformer(Family):
    classes = "Reformer RemBert"
    applies_add_flags_last = True

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5:
            add_again(table, declared, call)


class Udop(Family):
    classes = "Udop"
    usual_unknown_id = 2
    own_behaviour = "bounding boxes"


FAMILIES = (Plain(), DebertaV2(), Albert(), XLNet(), Reformer(), Udop())
