"""BPE over words that Moses has split. In Python, these classes need the sacremoses package."""

from migrator.formats.jsontext import Json
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.transformers.families.family import Call, Family, IdOf


class Moses(Family):
    classes = "BioGpt Flaubert XLM"
    own_behaviour = "splitting words with Moses"


class Fsmt(Moses):
    classes = "FSMT"

    def arguments(self, call: Call) -> Json:
        languages = call.get("langs")
        if not isinstance(languages, list | str) or len(languages) != 2:
            raise LoadFailure(Cause.BAD_SETTING, "`langs` must name a source and a target language", key="langs")
        return call.values


class Herbert(Family):
    classes = "Herbert"

    def merge_lines(self, lines: list[str]) -> list[str]:
        return lines["#version:" in lines[0] : -1]

    def automatic_texts(self, call: Call, usual: str, id_of: IdOf) -> list[str | int]:
        # transformers 5 puts ids 0 and 2 around a text, whatever tokens have them. A blueprint writes id 0 as `<0>`.
        return [int(usual.strip("<>"))]


FAMILIES = (Moses(), Fsmt(), Herbert())
