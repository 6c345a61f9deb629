"""Classes that have no vocabulary file, since their ids are bytes or code points."""

from migrator.formats.folder import Folder
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.formats.vocabulary import Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.families.family import Call, Family
from migrator.readers.transformers.families.t5 import sentinel_count, sentinels


class _Bytes(Family):
    own_behaviour = "ids that are bytes"
    # The roles that come before the bytes.
    first_roles: tuple[str, ...] = ()

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        start = len(self.first_roles)
        return Vocabulary({chr(byte): start + byte for byte in range(256)})

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        return dict(enumerate(map(call.token, self.first_roles))) | stated


class ByT5(_Bytes):
    classes = "ByT5 MyT5"
    first_roles = ("pad", "eos", "unk")
    lists_by_id = True

    def arguments(self, call: Call) -> Json:
        count = sentinel_count(call)
        if call.values.get(LIST) is None:
            return call.values | {LIST: sentinels(count)}
        listed = len({str(item) for item in call.listed if "extra_id" in str(item)})
        if count and call.listed and listed != count:
            raise LoadFailure(
                Cause.BAD_SETTING, f"`extra_ids` is {count} but {listed} sentinels are listed", key="extra_ids"
            )
        return call.values


class Perceiver(_Bytes):
    classes = "Perceiver"
    first_roles = ("pad", "bos", "eos", "mask", "cls", "sep")


class Dia(_Bytes):
    classes = "Dia"
    lists_by_id = True

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        offset = call.get("offset")
        if type(offset) is not int:
            raise LoadFailure(Cause.BAD_SETTING, "`offset` is not a count of tokens", key="offset")
        return Vocabulary({chr(byte): offset + byte for byte in range(256)})

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        speakers = [Token(text, normalized=True, special=False) for text in ("[S1]", "[S2]")]
        return dict(enumerate([call.token("pad"), *speakers])) | stated


class _CodePoints(Vocabulary):
    size = 0x110000

    def id_of(self, text: str) -> int | None:
        return ord(text) if len(text) == 1 else None

    def is_copy_of(self, other: Vocabulary) -> bool:
        return isinstance(other, _CodePoints)


class Canine(Family):
    classes = "Canine"
    own_behaviour = "ids that are code points"

    def own_vocabulary(self, folder: Folder, call: Call) -> Vocabulary:
        return _CodePoints({})


FAMILIES = (ByT5(), Perceiver(), Dia(), Canine())
