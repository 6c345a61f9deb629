"""WordPiece over `vocab.txt`."""

from migrator.formats import names
from migrator.formats.jsontext import Json
from migrator.formats.names import LIST
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.pipeline import Pipeline
from migrator.readers.transformers.families.family import Call, Family

# The config's keys, and the options of the normalizer that they set.
SWITCHES = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}


class Bert(Family):
    classes = "Bert ConvBert DistilBert Electra Funnel LayoutLM Lxmert MobileBert SqueezeBert Realm RetriBert"
    switches: tuple[str, ...] = tuple(SWITCHES)

    def pipeline(self, call: Call, stated: Pipeline) -> Pipeline:
        if stated.normalizer is None:
            raise LoadFailure(Cause.WRONG_PIPELINE, f"{call.cls.name} needs a normalizer", names.TOKENIZER)
        if stated.normalizer.get("type") != "BertNormalizer":
            return stated
        return stated.with_options("normalizer", **{SWITCHES[key]: call.get(key) for key in self.switches})


class MPNet(Bert):
    classes = "MPNet"
    switches = ("do_lower_case", "strip_accents")


class Dpr(Bert):
    classes = "DPRContextEncoder DPRQuestionEncoder DPRReader"
    own_behaviour = "questions and passages"


class LayoutLMv2(MPNet):
    classes = "LayoutLMv2"
    own_behaviour = "bounding boxes"


class Splinter(MPNet):
    classes = "Splinter"
    own_behaviour = "its question token"

    def arguments(self, call: Call) -> Json:
        if call.cls.rust and call.loader.generation == 4:
            if LIST in call.values:
                raise LoadFailure(Cause.BAD_SETTING, f"{call.cls.name} takes no `{LIST}`", key=LIST)
            return call.values | {LIST: [call.text("question") or "[QUESTION]"]}
        return call.values


class RoFormer(Family):
    classes = "RoFormer"
    own_behaviour = "splitting words with Jieba"

    def pipeline(self, call: Call, stated: Pipeline) -> None:
        return None


FAMILIES = (RoFormer(), Bert(), MPNet(), Dpr(), LayoutLMv2(), Splinter())
