"""CLIP, which turns its end-of-word marks back into spaces in code."""

from migrator.formats import names
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers.families.family import Call, Family

_MOST_MERGES = 49152 - 256 - 2


class Clip(Family):
    classes = "CLIP"
    own_behaviour = "its own decoding of word ends"

    def merge_lines(self, lines: list[str]) -> list[str]:
        return "\n".join(lines).strip().split("\n")[1 : _MOST_MERGES + 1]

    def pipeline(self, call: Call, stated: Pipeline) -> Pipeline:
        if (stated.pre_tokenizer or {}).get("type") != "Sequence":
            raise LoadFailure(Cause.WRONG_PIPELINE, "CLIPTokenizer refuses this old pre-tokenizer", names.TOKENIZER)
        return stated

    @staticmethod
    def decoded(text: str) -> str:
        return text.replace("</w>", " ").strip()


FAMILIES = (Clip(),)
