"""Classes that keep fairseq's ids: four special tokens first, and so every piece one later."""

from migrator.formats import spelling
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.transformers.declared import Declared
from migrator.readers.transformers.families.byte_level import Luke
from migrator.readers.transformers.families.family import Call, Family, Table, add_again, with_default_list
from migrator.readers.transformers.pieces import PieceLayout

_NOT_USED = ["<s>NOTUSED", "</s>NOTUSED", "<unk>NOTUSED"]
_USUAL = {"bos": "<s>", "pad": "<pad>", "eos": "</s>", "unk": "<unk>", "mask": "<mask>", "cls": "<s>"}
_MADE_UP = tuple(f"<madeupword{number}>" for number in range(7))


def spelt(call: Call, *roles: str) -> tuple[str, ...]:
    """transformers 4 writes the usual tokens in these places, and 5 whatever the roles are."""
    follows_roles = call.loader.generation == 5 and call.cls.rust
    return tuple((follows_roles and call.text(role)) or _USUAL[role] for role in roles)


def shifted(call: Call, *after: str) -> PieceLayout:
    return PieceLayout(spelt(call, "bos", "pad", "eos", "unk"), 3, after)


class XLMRoberta(Family):
    classes = "XLMRoberta"

    def piece_layout(self, call: Call) -> PieceLayout:
        return shifted(call, *spelt(call, "mask"))


class LayoutXLM(XLMRoberta):
    classes = "LayoutXLM"
    own_behaviour = "bounding boxes"


class MLuke(Luke):
    classes = "MLuke"

    def arguments(self, call: Call) -> Json:
        values = dict(call.values)
        for number in (1, 2) if "entity_1_token" in call.cls.defaults else ():
            # This constructor makes each marker a role, and starts one that is plain text with a space.
            marker = values.get(f"entity_token_{number}", values[f"entity_{number}_token"])
            if isinstance(marker, str):
                marker = spelling.from_object({"content": f"▁{marker}"})
            values |= {f"entity_token_{number}": marker, f"entity_{number}_token": spelling.text_of(marker)}
        return super().arguments(call._replace(values=values))

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5:
            add_again(table, declared, call)

    def piece_layout(self, call: Call) -> PieceLayout:
        return shifted(call, "<mask>") if call.loader.generation == 4 else PieceLayout()


class Xglm(Family):
    classes = "XGLM"

    def arguments(self, call: Call) -> Json:
        return call.values | {LIST: call.listed + [word for word in _MADE_UP if word not in call.listed]}

    def hollow_vocabulary(self, call: Call) -> list[str] | None:
        return list(spelt(call, "bos", "pad", "eos", "unk")) if call.loader.generation == 5 else None

    def piece_layout(self, call: Call) -> PieceLayout:
        return shifted(call, *_MADE_UP) if call.loader.generation == 4 else PieceLayout()


class Camembert(Family):
    classes = "Camembert"

    def arguments(self, call: Call) -> Json:
        return with_default_list(call, _NOT_USED)

    def piece_layout(self, call: Call) -> PieceLayout:
        pad, unknown, mask = spelt(call, "pad", "unk", "mask")
        return PieceLayout((_NOT_USED[0], pad, _NOT_USED[1], unknown, _NOT_USED[2]), 1, (mask,) * call.cls.rust)

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        unused = list(map(Token, _NOT_USED))
        fixed = dict(enumerate([unused[0], call.token("pad"), unused[1], call.token("unk"), unused[2]]))
        return fixed | stated | fixed


FAMILIES = (XLMRoberta(), LayoutXLM(), MLuke(), Xglm(), Camembert())
