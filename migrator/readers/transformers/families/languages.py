"""Translation classes, which mark every text with its language."""

import re

from migrator.formats.jsontext import Json
from migrator.formats.names import EXTRA, LIST
from migrator.formats.vocabulary import UNKNOWN_IDS, Vocabulary
from migrator.model import Token
from migrator.readers.failures import Cause, LoadFailure
from migrator.readers.post_processor import OTHER
from migrator.readers.transformers.classes import TokenizerClass
from migrator.readers.transformers.declared import Declared
from migrator.readers.transformers.families.fairseq import shifted, spelt
from migrator.readers.transformers.families.family import Call, Family, IdOf, Table
from migrator.readers.transformers.pieces import PieceLayout


class _Translator(Family):
    own_behaviour = "source and target languages"
    # The setting that names the language, and the token that stands where it is unsaid.
    language_key, usual_language = "src_lang", "en_XX"

    def replaces_post_processor(self, call: Call) -> bool:
        return True

    def automatic_texts(self, call: Call, usual: str, id_of: IdOf) -> list[str | int]:
        language = call.get(self.language_key) if usual == self.usual_language else None
        if not language:
            return [usual]
        return [f"__{language}__" if usual.startswith("__") and "__" not in str(language) else str(language)]


class MBart(_Translator):
    classes = "MBart"

    def arguments(self, call: Call) -> Json:
        languages = call.cls.languages.split()
        return call.values | {LIST: languages + [item for item in call.listed if item not in languages]}

    def piece_layout(self, call: Call) -> PieceLayout:
        return shifted(call, *call.cls.languages.split(), *spelt(call, "mask"))


class MBart50(MBart):
    classes = "MBart50"

    def arguments(self, call: Call) -> Json:
        listed = call.listed
        return call.values | {LIST: listed + [code for code in call.cls.languages.split() if code not in listed]}

    def piece_layout(self, call: Call) -> PieceLayout:
        return super().piece_layout(call)._replace(before=spelt(call, "cls", "pad", "eos", "unk"))

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        if call.loader.generation == 5:
            declared.listed.extend(call.cls.languages.split())


class Nllb(_Translator):
    classes = "Nllb"
    usual_language = "eng_Latn"

    def arguments(self, call: Call) -> Json:
        values = dict(call.values)
        options = [values.get(LIST)]
        if call.loader.generation == 5:
            options.insert(0 if call.loader.separates_list_from_roles else 1, values.pop(EXTRA, None))
        return values | {LIST: next((one for one in options if one is not None), call.cls.languages.split())}

    def piece_layout(self, call: Call) -> PieceLayout:
        return shifted(call)

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        return dict(enumerate(map(call.token, ("bos", "pad", "eos", "unk")))) | stated


class SeamlessM4T(_Translator):
    classes = "SeamlessM4T"
    language_key, usual_language = "tgt_lang", "__fra__"

    def piece_layout(self, call: Call) -> PieceLayout:
        if call.loader.generation == 5:
            return PieceLayout(("<pad>",))
        return PieceLayout(("<pad>", "<unk>", "<s>", "</s>"), 3)

    def first_entries(self, call: Call, stated: dict[int, Token], vocabulary: Vocabulary) -> dict[int, Token]:
        return dict(enumerate(map(call.token, ("pad", "unk", "bos", "eos")))) | stated


class M2M100(_Translator):
    classes = "M2M100"
    lists_by_id = True

    def automatic_texts(self, call: Call, usual: str, id_of: IdOf) -> list[str | int]:
        # It counts a language's id from the end of the vocabulary, by a list in its code.
        return [OTHER if usual.startswith("__") else usual]

    def looks_up_by_name(self, cls: TokenizerClass, text: str) -> bool:
        return re.fullmatch(r"__\w+__", text) is not None


class Marian(Family):
    classes = "Marian"
    own_behaviour = "a SentencePiece model for each language"

    def finish(self, call: Call, table: Table, declared: Declared) -> None:
        for role in ("unk", "pad") if call.loader.generation == 4 else ("unk",):
            if table.vocabulary.id_of(call.text(role)) is None and table.vocabulary.size < UNKNOWN_IDS:
                text = f"{call.cls.name} needs `{role}_token` to be in its vocabulary"
                raise LoadFailure(Cause.BAD_SETTING, text, key=f"{role}_token")


FAMILIES = (MBart(), MBart50(), Nllb(), SeamlessM4T(), M2M100(), Marian())
